package imageops

import "fmt"

// Kind says why an image cannot be processed.
type Kind string

// The kinds of bad image.
const (
	Unsupported Kind = "unsupported"
	Corrupt     Kind = "corrupt"
	TooLarge    Kind = "too-large"
	BadCrop     Kind = "bad-crop" // A version's crop holds none of the picture.
)

// Error reports a bad image. Trying the same bytes again gives the same Error.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
