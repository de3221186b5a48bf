package policy

import "fmt"

// UnusableError is the ErrNotFound for a policy that the engine has, but whose
// newest version holds no configuration.
type UnusableError struct{ Policy Policy }

func (e *UnusableError) Error() string {
	return fmt.Sprintf("%v: the newest version of %q has no config", ErrNotFound, e.Policy.ID)
}

func (e *UnusableError) Unwrap() error { return ErrNotFound }
