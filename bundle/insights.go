package bundle

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
)

// fromInsightsRequest puts the summary that Insights keeps of a
// CertificateSigningRequest, which has Go's field names, into the API's shape.
func fromInsightsRequest(summary []byte) []byte {
	field := func(path string) string { return cmp.Or(gjson.GetBytes(summary, path).Raw, "null") }
	issued := ""
	if gjson.GetBytes(summary, "Status.Cert").IsObject() {
		issued = `,"certificate":""` // its bytes are not kept
	}
	conditions := "[]"
	if stated := gjson.GetBytes(summary, "Status.Conditions"); stated.IsArray() {
		conditions = stated.Raw
	}
	return fmt.Appendf(nil, `{"metadata":%s,"spec":{"username":%s,"groups":%s,"usages":%s},"status":{"conditions":%s%s}}`,
		field("ObjectMeta"), field("Spec.Username"), field("Spec.Groups"), field("Spec.Usages"), conditions, issued)
}
