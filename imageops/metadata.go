package imageops

import (
	"fmt"
	"strings"

	"github.com/reprint/reprint/imageops/internal/credit"
)

func parseMetadata(text string) (keepCopyright bool, err error) {
	switch strings.ToLower(text) {
	case "none":
		return false, nil
	case "copyright":
		return true, nil
	}
	return false, fmt.Errorf("metadata %q is not known: use none or copyright", text)
}

// credit is all the metadata that the version gets. Nothing is ever copied from the original as a block.
func (t target) credit() credit.Credit {
	if !t.KeepCopyright {
		return credit.Credit{}
	}
	return credit.Read(t.original.facts.Metadata)
}
