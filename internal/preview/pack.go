package preview

import "github.com/loopwright/loopwright/internal/blueprint"

// Pack returns a source as the text of a service type, with the files beside it that it uses. The same files give the same text.
func Pack(source blueprint.Source) (string, error) {
	template, _, err := portable(source)
	return template, err
}
