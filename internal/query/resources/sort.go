package resources

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inquest/inquest/bundle"
)

// Order sorts objects by a field, as --sort-by does.
type Order struct {
	typed string
	path  *fieldPath
}

// ParseOrder reads a JSONPath such as ".status.startTime". For "" it gives nil, which keeps any order.
func ParseOrder(typed string) (*Order, error) {
	if typed == "" {
		return nil, nil
	}
	path, err := parsePath(typed)
	return &Order{typed, path}, err
}

type sortKey struct {
	object   *bundle.Object
	value    gjson.Result
	quantity *resource.Quantity
}

// Sort gives the objects in order, those without the field first. It is an error if none has it.
func (order *Order) Sort(objects []*bundle.Object) ([]*bundle.Object, error) {
	if order == nil {
		return objects, nil
	}
	found := false
	keys := bundle.Map(objects, func(o *bundle.Object) (sortKey, bool) { return order.key(o), true })
	slices.SortStableFunc(keys, sortKey.compare)
	sorted := make([]*bundle.Object, len(keys))
	for i, key := range keys {
		sorted[i], found = key.object, found || key.value.Exists()
	}
	if !found && len(objects) > 0 {
		return nil, fmt.Errorf("--sort-by: no %s has the field %s", objects[0].Kind.Name, order.typed)
	}
	return sorted, nil
}

func (order *Order) key(o *bundle.Object) sortKey {
	key := sortKey{object: o}
	if values, err := order.path.find(o); err == nil && len(values) > 0 {
		key.value = jsonText(values[0])
	}
	if quantity, err := resource.ParseQuantity(key.value.Str); err == nil {
		key.quantity = &quantity
	}
	return key
}

func (k sortKey) compare(other sortKey) int {
	switch {
	case k.value.Type != other.value.Type:
		return cmp.Compare(k.value.Type, other.value.Type)
	case k.value.Type == gjson.Number:
		return cmp.Compare(k.value.Num, other.value.Num)
	case k.quantity != nil && other.quantity != nil:
		return k.quantity.Cmp(*other.quantity)
	}
	return CompareNaturally(k.value.String(), other.value.String())
}

// CompareNaturally orders text with its runs of digits as numbers, so that "web-2" comes before "web-10".
func CompareNaturally(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		var order int
		if len(restA) < len(a) && len(restB) < len(b) {
			numberA, numberB := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB))
		} else {
			order, restA, restB = cmp.Compare(a[0], b[0]), a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
