package nodes

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

const pullSecretPath = "/var/lib/kubelet/config.json"

// malformedPullSecret lists the registries whose entry, in any collected copy of a node's pull secret, cannot be parsed.
func malformedPullSecret(c *bundle.Case, node string) (registries []string) {
	for _, secret := range pullSecretCopies(c, node) {
		for registry, entry := range gjson.Get(secret, "auths").ForEach {
			auth := entry.Get("auth").Str
			decoded, err := base64.StdEncoding.DecodeString(auth)
			if auth != "" && !bundle.IsPlaceholder(auth) && !bundle.IsPlaceholder(string(decoded)) && (err != nil || !strings.Contains(string(decoded), ":")) {
				registries = append(registries, registry.Str)
			}
		}
		if len(registries) > 0 {
			break
		}
	}
	return registries
}

func pullSecretCopies(c *bundle.Case, node string) (copies []string) {
	if host := c.HostOf(node); host != nil {
		if file := host.File(pullSecretPath); file != nil {
			copies = append(copies, file.Text())
		}
	}
	if secret := c.Object(kinds.Secret.Ref("openshift-config", "pull-secret")); secret != nil {
		if decoded, err := base64.StdEncoding.DecodeString(secret.Get(`data.\.dockerconfigjson`).Str); err == nil {
			copies = append(copies, string(decoded))
		}
	}
	if n := c.Node(node); n != nil {
		if rendered := c.Object(kinds.MachineConfig.Ref("", configState(n, "currentConfig"))); rendered != nil {
			source := rendered.Get(`spec.config.storage.files.#(path=="` + pullSecretPath + `").contents.source`).Str
			if decoded, err := url.PathUnescape(strings.TrimPrefix(source, "data:,")); err == nil {
				copies = append(copies, decoded)
			}
		}
	}
	return copies
}
