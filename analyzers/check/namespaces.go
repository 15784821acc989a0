package check

import "strings"

// PlatformNamespace reports whether a namespace belongs to the cluster's own components, or to an add-on installed as one.
func PlatformNamespace(namespace string) bool {
	return strings.HasPrefix(namespace, "openshift-") || strings.HasPrefix(namespace, "kube-")
}
