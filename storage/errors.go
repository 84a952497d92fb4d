package storage

import (
	"errors"
	"fmt"
)

// ErrNotFound matches, through errors.Is, an ObjectError of the kind Missing.
var ErrNotFound = errors.New("no such object")

// Kind says what is wrong with one object.
type Kind string

// The faults that belong to one object and leave the rest of the store usable.
const (
	Missing    Kind = "missing"
	Denied     Kind = "denied"     // reading it is not allowed
	Archived   Kind = "archived"   // it must be restored before it can be read
	BadKey     Kind = "bad-key"    // the store cannot hold an object of this name
	Unreadable Kind = "unreadable" // it keeps failing while other objects work
)

// ObjectError is a fault of one object. Any other error from a Store should stop the run.
type ObjectError struct {
	Kind Kind
	Key  string
	Err  error
}

func (e *ObjectError) Error() string { return fmt.Sprintf("%q: %v", e.Key, e.Err) }

func (e *ObjectError) Unwrap() error { return e.Err }

// Is makes every Missing object match ErrNotFound.
func (e *ObjectError) Is(target error) bool { return target == ErrNotFound && e.Kind == Missing }

func missing(key string) error { return &ObjectError{Kind: Missing, Key: key, Err: ErrNotFound} }

func badKey(key, why string) error { return &ObjectError{Kind: BadKey, Key: key, Err: errors.New(why)} }

// kindOf returns the kind of an ObjectError, and "" for any other error.
func kindOf(err error) Kind {
	if fault, ok := errors.AsType[*ObjectError](err); ok {
		return fault.Kind
	}
	return ""
}
