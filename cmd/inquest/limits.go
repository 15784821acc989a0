package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inquest/inquest/bundle"
)

func addLimitFlags(flags *pflag.FlagSet, l *bundle.Limits) {
	flags.Var(sizeFlag[int64]{&l.Archive.Unpacked}, "max-unpacked", "limit on an input's unpacked bytes")
	flags.Var(sizeFlag[int64]{&l.Archive.Ratio}, "max-ratio", "limit on unpacked bytes per packed byte")
	flags.Var(sizeFlag[int64]{&l.Archive.Members}, "max-members", "limit on an input's files")
	flags.Var(sizeFlag[int64]{&l.Archive.Objects}, "max-items", "limit on an input's objects")
	flags.Var(sizeFlag[int]{&l.Archive.Nesting}, "max-nesting", "limit on archives and compressions inside one another")
	flags.Var(sizeFlag[int64]{&l.Archive.Window}, "max-window", "limit on a decompressor's window, in bytes")
	flags.Var(sizeFlag[int]{&l.Object.ObjectSize}, "max-object", "limit on one object's bytes")
	flags.Var(sizeFlag[int]{&l.Object.Depth}, "max-depth", "limit on the depth of one object")
	flags.Var(sizeFlag[int]{&l.Object.Aliases}, "max-aliases", "limit on YAML aliases in one object")
}

// sizeFlag is a positive number, with a suffix as in 500M, 2Gi or 200GB.
type sizeFlag[T int | int64] struct{ value *T }

func (f sizeFlag[T]) Type() string { return "n" }

func (f sizeFlag[T]) String() string {
	if *f.value%1000 == 0 {
		return resource.NewQuantity(int64(*f.value), resource.DecimalSI).String()
	}
	return resource.NewQuantity(int64(*f.value), resource.BinarySI).String()
}

var sizeSuffixes = strings.NewReplacer("KI", "Ki", "K", "k", "I", "i", "B", "", " ", "")

func (f sizeFlag[T]) Set(typed string) error {
	quantity, err := resource.ParseQuantity(sizeSuffixes.Replace(strings.ToUpper(typed)))
	if err != nil || quantity.Sign() <= 0 {
		return errors.New("want a positive number, such as 5000, 500M or 2Gi")
	}
	*f.value = T(quantity.Value())
	return nil
}
