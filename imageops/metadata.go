package imageops

import (
	"fmt"
	"strings"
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
