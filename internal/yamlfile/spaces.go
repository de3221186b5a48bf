package yamlfile

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// noBreakSpaces come with text that was pasted from a web page or a word processor.
const noBreakSpaces = "\u00a0\u2007\u202f"

// indentation includes the dashes of list items, since what follows them is indented too.
var indentation = regexp.MustCompile(`(?m)^(?:[ ` + noBreakSpaces + `]|-[ ` + noBreakSpaces + `])+`)

// composePasted is compose for a source in which no-break spaces indent and
// separate as spaces do, yet stay what they are within a scalar.
//
// Only a parser can tell the two uses apart, so it is asked twice: with spaces
// in their stead, and with tabs, which also separate and also survive within a
// scalar. Where the two results differ, there was a no-break space in the text.
func composePasted(source []byte) (*yaml.Node, error) {
	if !bytes.ContainsAny(source, noBreakSpaces) {
		return compose(source)
	}
	indented := indentation.ReplaceAllFunc(source, spaced)
	root, err := compose(spaced(indented))
	if err != nil {
		if asWritten, errAsWritten := compose(indented); errAsWritten == nil {
			return asWritten, nil
		}
		return nil, err
	}
	for _, space := range noBreakSpaces {
		if !bytes.ContainsRune(indented, space) {
			continue
		}
		tabbed := bytes.ReplaceAll(indented, []byte(string(space)), []byte("\t"))
		if marked, err := compose(spaced(tabbed)); err == nil {
			restore(root, marked, space)
		}
	}
	return root, nil
}

func spaced(source []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if strings.ContainsRune(noBreakSpaces, r) {
			return ' '
		}
		return r
	}, source)
}

// restore puts space wherever node has a plain space and marked has a tab.
func restore(node, marked *yaml.Node, space rune) {
	if node == nil || marked == nil || len(node.Content) != len(marked.Content) {
		return
	}
	for i, child := range node.Content {
		restore(child, marked.Content[i], space)
	}
	text, marks := []rune(node.Value), []rune(marked.Value)
	if len(text) != len(marks) {
		return
	}
	for i, mark := range marks {
		if mark == '\t' && text[i] == ' ' {
			text[i] = space
		}
	}
	node.Value = string(text)
}
