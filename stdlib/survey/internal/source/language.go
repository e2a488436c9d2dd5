package source

import (
	"path"
	"strings"
)

// Language says how a file is parsed.
type Language int

// The languages.
const (
	Other Language = iota
	Go
	// Script is JavaScript or TypeScript.
	Script
	// Component is a Vue, Svelte or Astro file: markup with scripts.
	Component
	Python
	Markdown
	// HTML includes the templates that make it.
	HTML
	Style
	// Media is an image, font, archive or the like, which is not read.
	Media
	// Rust is mostly left to its compiler.
	Rust
	// Unsupported is a programming language that is not parsed.
	Unsupported
)

// LanguageOf goes by the end of a file's name.
func LanguageOf(name string) Language {
	switch strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".") {
	case "go":
		return Go
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return Script
	case "vue", "svelte", "astro":
		return Component
	case "py":
		return Python
	case "md", "markdown", "mdx":
		return Markdown
	case "html", "htm", "gohtml", "jinja", "jinja2", "njk", "ejs", "hbs", "liquid":
		return HTML
	case "css", "scss", "less":
		return Style
	case "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "bmp", "svg", "woff", "woff2", "ttf", "otf", "eot",
		"mp3", "mp4", "webm", "ogg", "wav", "pdf", "zip", "gz", "wasm":
		return Media
	case "rs":
		return Rust
	case "java", "kt", "scala", "rb", "php", "cs", "swift", "c", "cc", "cpp", "ex", "dart", "hs", "zig":
		return Unsupported
	}
	return Other
}

// IsMedia reports whether a path names an image, font, archive or the like.
func IsMedia(name string) bool { return LanguageOf(name) == Media }

// IsParsed reports whether it is a programming language that is parsed.
func (l Language) IsParsed() bool { return l >= Go && l <= Python }

// IsUnparsed reports whether it is a programming language that is not.
func (l Language) IsUnparsed() bool { return l == Rust || l == Unsupported }

// IsCode reports whether the file is a program in a language that is parsed.
func (f *File) IsCode() bool { return f.Language.IsParsed() }
