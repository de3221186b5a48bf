package csar

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/loopwright/loopwright/internal/text"
)

const encryptedFlag = 0x1

var (
	errTooLarge = fmt.Errorf("the archive is larger than the limit of %d MiB; leave out images and other large artifacts", MaxBytes>>20)
	errDamaged  = errors.New("the archive is cut short or damaged; fetch or pack it again")

	dataURL = regexp.MustCompile(`^data:[^,\n]{0,200};base64,`)
)

// Is reports whether content starts as a zip archive does, plain or in base64.
func Is(content []byte) bool {
	const enough = 1024
	start := base64Digits(content[:min(len(content), enough)])
	decoded, _ := base64.RawStdEncoding.AppendDecode(nil, start[:min(len(start), 8)]) // What is not base64 yields no signature.
	return zipped(content) || zipped(decoded)
}

// zipped looks for the signature of a first entry, or of an empty archive.
func zipped(content []byte) bool {
	return bytes.HasPrefix(content, []byte("PK\x03\x04")) || bytes.HasPrefix(content, []byte("PK\x05\x06"))
}

// base64Digits reduces base64 in either alphabet, however it is wrapped, to bare standard digits.
func base64Digits(content []byte) []byte {
	content = bytes.TrimSpace(text.TrimBOM(content))
	return bytes.TrimRight(bytes.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case r == '-':
			return '+'
		case r == '_':
			return '/'
		}
		return r
	}, content[len(dataURL.Find(content)):]), "=")
}

// Open opens a zip archive, plain or in base64, in memory.
func Open(content []byte) (*Package, error) {
	content, err := unwrap(content)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // checkEntries names such a path.
		return nil, errDamaged
	}
	if len(archive.File) > maxEntries {
		return nil, fmt.Errorf("the archive has more than the limit of %d entries", maxEntries)
	}
	if err := checkEntries(archive.File); err != nil {
		return nil, err
	}
	// Folders follow from their files, and nothing can import a name that is not
	// UTF-8. As some programs write them, both keep archive/zip from listing a folder.
	archive.File = slices.DeleteFunc(archive.File, func(f *zip.File) bool {
		return !utf8.ValidString(f.Name) || namesFolder(f)
	})
	return OpenFolder(archive)
}

func unwrap(content []byte) ([]byte, error) {
	switch {
	case !Is(content):
		return nil, errors.New("this is not a CSAR, which is a zip archive")
	case len(content) > 2*MaxBytes:
		return nil, errTooLarge
	case !zipped(content):
		var err error
		if content, err = base64.RawStdEncoding.AppendDecode(nil, base64Digits(content)); err != nil {
			return nil, errors.New("the archive's base64 is cut short or damaged; encode it again")
		}
	}
	if len(content) > MaxBytes {
		return nil, errTooLarge
	}
	return content, nil
}

// checkEntries refuses what would be unsafe or ambiguous to unpack. Nothing is
// unpacked here, but the catalogue hands the archive on to those who do.
func checkEntries(entries []*zip.File) error {
	isFolder := map[string]bool{}
	for _, entry := range entries {
		name, folder := path.Clean(slashed(entry.Name)), namesFolder(entry)
		wasFolder, seen := isFolder[name]
		isFolder[name] = folder
		var fault string
		switch {
		case len(entry.Name) > maxNameBytes || strings.Count(name, "/") > maxNameDepth:
			fault = fmt.Sprintf("has a path over the limit of %d bytes or %d folders", maxNameBytes, maxNameDepth)
		case path.IsAbs(name) && (name != "/" || !folder) || schemeOrDrive.MatchString(name):
			fault = "has an absolute path; pack it from within the package's folder"
		case slices.Contains(strings.Split(slashed(entry.Name), "/"), ".."):
			fault = "has .. in its path, which can lead out of the package; pack it from within the package's folder"
		case entry.Mode()&fs.ModeSymlink != 0:
			fault = "is a symbolic link; pack the file itself"
		case entry.Flags&encryptedFlag != 0:
			fault = "is encrypted; pack it without a password"
		case seen && (!folder || !wasFolder):
			fault = "occurs twice; pack the files into a new archive"
		default:
			continue
		}
		return fmt.Errorf("the archive's entry %q %s", text.OneLine(entry.Name, 200), fault)
	}
	return nil
}

func namesFolder(entry *zip.File) bool {
	name := slashed(entry.Name)
	return strings.HasSuffix(name, "/") || path.Clean(name) == "."
}

// packedSize is what a file takes up in its archive, or 0 if it is in none.
func packedSize(info fs.FileInfo) int64 {
	if header, ok := info.Sys().(*zip.FileHeader); ok {
		return int64(min(header.CompressedSize64, MaxBytes))
	}
	return 0
}

// cause puts a failure to read into words for the package's author.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return errors.New("its compression method is not supported; pack it with Deflate")
	case corrupt, errors.Is(err, zip.ErrFormat), errors.Is(err, zip.ErrChecksum), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errDamaged
	}
	return err
}
