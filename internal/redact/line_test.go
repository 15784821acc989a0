package redact

import (
	"strings"
	"testing"
)

// Each line of each file is cited in turn, with its neighbours as context.
func TestLineUsesItsNeighbours(t *testing.T) {
	const pod, journal = "2024-10-24T14:45:15.123456789Z ", "Oct 24 14:45:15 m1 app[12]: "
	for name, c := range map[string]struct{ kind, file string }{
		"secret":       {"Secret", "data:\n  user: «YQ==»\nstringData:\n  conf: |\n    «a: b»\nmetadata:\n  name: db\ntype: Opaque"},
		"json secret":  {"Secret", "{\n  \"data\": {\n    \"user\": \"«YQ==»\"\n  },\n  \"type\": \"Opaque\"\n}"},
		"oauth client": {"OAuthClient", "additionalSecrets:\n- «old»\nredirectURIs:\n- https://x\nsecret: «plain»"},
		"env": {"Pod", `env:
- name: DB_USER
  value: app
- name: DB_PASSWORD
  value: «one»
    «two»
- value: web
  name: ROLE
- value: «hunter2»
  name: API_TOKEN
- name: ROOT_PASSWORD
  value: >-
    «folded»
image: app`},
		"json env":  {"Pod", "[\n  {\n    \"name\": \"DB_PASSWORD\",\n    \"value\": \"«x y»\"\n  },\n  {\n    \"name\": \"USER\",\n    \"value\": \"app\"\n  }\n]"},
		"arguments": {"Pod", "args:\n- --password\n- «hunter2»\n- --user\n- app\n- -u\n- app:«pw»\n- --token-file\n- /x"},
		"master config": {"", `apiServerArguments:
  oidc-client-secret:
  - «abc»
  feature-gates:
  - TokenRequest=true
bindPassword:
  value: «abc»
clientSecret:
  file: /etc/secret
sessionSecretsFile: /etc/origin/master/session-secrets.yaml`},
		"continued command":      {"", "app --password \\\n  «hunter2» \\\n  --port 80"},
		"key":                    {"ConfigMap", "  tls: |\n    " + keyBegin + "\n    «" + keyLine + "»\n    «Ab==»\n    " + keyEnd + "\n  other: x"},
		"key in a pod log":       {"", pod + keyBegin + "\n" + strings.Repeat(pod+"«"+keyLine+"»\n", 100) + pod + "«Ab==»\n" + pod + keyEnd + "\n" + pod + "done"},
		"key in a journal":       {"", journal + keyBegin + "\n" + strings.Repeat(journal+"«"+keyLine+"»\n", 9) + journal + keyEnd},
		"file diff in a journal": {"", journal + "content mismatch for file /x\nOct 24 14:45:15 m1 systemd[1]: Started\n" + journal + "«A: piece»"},
		"file diff": {"", pod + `E1024 14:45:15.1 1 daemon.go:1] content mismatch for file /var/lib/kubelet/config.json:` + "\n" +
			pod + "«A: piece»\n" + pod + "«B: other»\n" + pod + "E1024 14:45:15.2 1 writer.go:1] Marking Degraded\n" + pod + "more"},
	} {
		input, want := expand(c.file)
		lines, wantLines := strings.Split(input, "\n"), strings.Split(want, "\n")
		for i, line := range lines {
			context := Context{Kind: c.kind, Before: lines[max(0, i-60):i], After: lines[i+1 : min(len(lines), i+6)]}
			if got := Line(line, context); got != wantLines[i] {
				t.Errorf("%s, line %d: got %q, want %q", name, i+1, got, wantLines[i])
			}
		}
	}
}

func TestLineUsesItsPath(t *testing.T) {
	for _, c := range []struct{ kind, path, line string }{
		{"Secret", "data user", "  user: «YQ==»"},
		{"Secret", "stringData conf", "    «user: app»"},
		{"Secret", "data", "data:"},
		{"Secret", "metadata name", "  name: db"},
		{"", "apiServerArguments oidc-client-secret 0", "  - «abc»"},
		{"", "apiServerArguments feature-gates 0", "  - A=true"},
	} {
		input, want := expand(c.line)
		if got := Line(input, Context{Kind: c.kind, Path: strings.Fields(c.path)}); got != want {
			t.Errorf("%s at %s: got %q, want %q", c.kind, c.path, got, want)
		}
	}
}
