// Package content says what a file is by reading it, since a name or a first few bytes can be given to anything.
package content

import (
	"bytes"
	"encoding/binary"
	"image"
	"path"
	"slices"
	"strings"

	// These register their formats with package image.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	// So do these.
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// LargestMedia is the size in bytes of the largest image or font that is read.
const LargestMedia = 32 << 20

// mostPixels keeps a small file from claiming a picture that fills the memory. It allows for a large camera's.
const mostPixels = 50_000_000

// HasMediaName reports whether a file is named as an image or a font is.
func HasMediaName(name string) bool {
	const extensions = ".png .apng .jpg .jpeg .gif .webp .avif .heic .ico .icns .bmp .tif .tiff .ttf .ttc .otf .woff .woff2"
	return slices.Contains(strings.Fields(extensions), strings.ToLower(path.Ext(name)))
}

// IsMedia reports whether data is an image that decodes, or an icon, a font or another container whose parts account for its length.
func IsMedia(data []byte) bool {
	if len(data) < 12 {
		return false
	}
	switch start := string(data[:4]); {
	case start == "\x00\x00\x01\x00":
		return isIcon(data)
	case start == "icns":
		return number(data[4:]) == len(data) && isBoxes(data[8:], 4)
	case string(data[4:8]) == "ftyp":
		return slices.Contains([]string{"avif", "avis", "heic", "heix", "mif1"}, string(data[8:12])) && isBoxes(data, 0) && describesPictures(data)
	case start == "wOFF" || start == "wOF2":
		return isWebFont(data)
	case start == "ttcf":
		return len(data) >= 16 && fontEnd(data, number(data[12:])) > 0
	case start == "OTTO" || start == "true" || start == "\x00\x01\x00\x00":
		// The last table is padded to four bytes.
		return fontEnd(data, 0) > len(data)-4
	case start == "RIFF" && len(data) > 20 && string(data[8:16]) == "WEBPVP8X" && data[20]&2 != 0:
		// The library has no decoder for an animation.
		return int(binary.LittleEndian.Uint32(data[4:])) == len(data)-8
	}
	return decodes(data)
}

// decodes also refuses bytes after the picture's end, where a script is most easily put.
func decodes(data []byte) bool {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || config.Width <= 0 || config.Height > mostPixels/config.Width {
		return false
	}
	if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		return false
	}
	switch format {
	case "png":
		return pngEnd(data) == len(data)
	case "jpeg":
		return bytes.HasSuffix(bytes.TrimRight(data, "\x00\r\n"), []byte("\xff\xd9"))
	case "gif":
		return bytes.HasSuffix(data, []byte("\x00;"))
	case "bmp":
		return int(binary.LittleEndian.Uint32(data[2:])) >= len(data)-2
	case "webp":
		return int(binary.LittleEndian.Uint32(data[4:])) >= len(data)-9
	}
	return true
}

// pngEnd returns where the closing chunk of a picture that decodes ends.
func pngEnd(data []byte) int {
	const signature, frame = 8, 12
	at := signature
	for at+frame <= len(data) && string(data[at+4:at+8]) != "IEND" {
		at += frame + number(data[at:])
	}
	return at + frame
}

// describesPictures reports whether the box that names a file's format is followed by one that lists its pictures.
func describesPictures(data []byte) bool {
	rest := data[min(number(data), len(data)):]
	for len(rest) >= 8 && number(rest) >= 8 {
		if kind := string(rest[4:8]); kind == "meta" || kind == "moov" {
			return true
		}
		rest = rest[min(number(rest), len(rest)):]
	}
	return false
}

// isWebFont reports whether a header is whole, names a kind of font with some tables, and gives the file's length.
func isWebFont(data []byte) bool {
	const header = 44
	if len(data) < header || !slices.Contains([]string{"\x00\x01\x00\x00", "OTTO", "true", "ttcf"}, string(data[4:8])) {
		return false
	}
	tables, reserved := binary.BigEndian.Uint16(data[12:]), binary.BigEndian.Uint16(data[14:])
	return number(data[8:]) == len(data) && tables > 0 && reserved == 0
}

func number(data []byte) int { return int(binary.BigEndian.Uint32(data)) }

// isBoxes reports whether data is nothing but boxes, each of which has its own length at an offset.
func isBoxes(data []byte, lengthAt int) bool {
	for len(data) >= 8 {
		length := number(data[lengthAt:])
		switch {
		case length == 0 && lengthAt == 0:
			return true // The last box may run to the end.
		case length == 1 && len(data) >= 16 && number(data[8:]) == 0:
			length = number(data[12:])
		}
		if length < 8 || length > len(data) {
			return false
		}
		data = data[length:]
	}
	return len(data) == 0
}

// isIcon reports whether the pictures in an icon's directory end where the file does.
func isIcon(data []byte) bool {
	const header, entry = 6, 16
	count, end := int(binary.LittleEndian.Uint16(data[4:])), 0
	if header+count*entry > len(data) {
		return false
	}
	for i := range count {
		at := data[header+i*entry:]
		end = max(end, int(binary.LittleEndian.Uint32(at[8:]))+int(binary.LittleEndian.Uint32(at[12:])))
	}
	return end == len(data)
}

// fontEnd returns where the tables of the font at an offset end, or 0 if it is no font or they do not fit.
func fontEnd(data []byte, offset int) int {
	const header, entry = 12, 16
	if offset+header > len(data) {
		return 0
	}
	count, end, mapped := int(binary.BigEndian.Uint16(data[offset+4:])), 0, false
	if offset+header+count*entry > len(data) {
		return 0
	}
	for i := range count {
		at := data[offset+header+i*entry:]
		end, mapped = max(end, number(at[8:])+number(at[12:])), mapped || string(at[:4]) == "cmap"
	}
	if !mapped || end > len(data) {
		return 0
	}
	return end
}
