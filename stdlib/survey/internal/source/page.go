package source

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/conductor/conductor/lang/lazy"
)

// staticTag matches how Django and Flask templates name a static file.
var staticTag = lazy.Regexp(`^\{[%{]-?\s*(?:static\s+|url_for\(\s*['"]static['"]\s*,\s*(?:filename|path)\s*=\s*)['"]([^'"]+)['"]\s*\)?\s*-?[%}]\}`)

func (f *File) parsePage(buffer *tokens) {
	start := 0
	if strings.HasSuffix(f.Path, ".astro") {
		start = frontMatterEnd(f.Text)
		f.parseScript(buffer, span{min(3, start), start})
	}
	f.parseHTML(span{start, len(f.Text)}, buffer)
}

// parseHTML reads a component's scripts too.
func (f *File) parseHTML(part span, buffer *tokens) {
	tokenizer := html.NewTokenizer(strings.NewReader(f.Text[part.start:part.end]))
	within := ""
	var heading strings.Builder
	for offset := part.start; ; {
		kind := tokenizer.Next()
		raw := span{offset, min(offset+len(tokenizer.Raw()), part.end)}
		offset = raw.end
		switch {
		case kind == html.ErrorToken:
			return
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken:
			tag := tokenizer.Token()
			if f.element(tag, raw); isHeading(tag.Data) {
				heading.Reset()
			}
			if within = tag.Data; kind == html.SelfClosingTagToken || within == "noscript" {
				tokenizer.NextIsNotRawText()
			}
			continue
		case kind == html.TextToken && f.Language == Markdown:
			heading.Write(tokenizer.Text())
		case kind == html.EndTagToken && f.Language == Markdown && isHeading(tokenizer.Token().Data):
			f.Anchors = append(f.Anchors, slug(strings.TrimSpace(heading.String())))
			heading.Reset()
		case kind == html.TextToken && within == "style":
			f.parseStyle(raw)
		case kind == html.TextToken && within == "script" && f.Language == Component:
			f.parseScript(buffer, raw)
		}
		within = ""
	}
}

func (f *File) element(tag html.Token, raw span) {
	f.Scripted = f.Scripted || tag.Data == "script"
	f.Rebased = f.Rebased || tag.Data == "base"
	written := f.Text[raw.start:raw.end]
	add := func(target string, kind ReferenceKind) {
		// A long tag is not searched, which keeps the work linear.
		offset := raw.start + max(strings.Index(written[:min(len(written), 2000)], target), 0)
		if strings.HasPrefix(target, "{") {
			if match := staticTag().FindStringSubmatch(f.Text[offset:raw.end]); match != nil {
				target, kind = match[1], Served
			}
		}
		f.References = append(f.References, Reference{strings.TrimSpace(target), offset, kind})
	}
	for _, attribute := range tag.Attr {
		switch key, value := attribute.Key, attribute.Val; {
		case key == "id", key == "name" && tag.Data == "a":
			f.Anchors = append(f.Anchors, value)
		case key == "href" && oneOf(tag.Data, "a", "area"), key == "src" && tag.Data == "iframe":
			add(value, Link)
		case key == "href" && tag.Data == "link" && loadsWithPage(tag), key == "poster", key == "data" && tag.Data == "object",
			key == "src" && oneOf(tag.Data, "img", "script", "source", "video", "audio", "track", "embed", "input"):
			add(value, Asset)
		case key == "srcset" && !containsAny(value, ":", "{"):
			for candidate := range strings.SplitSeq(value, ",") {
				if fields := strings.Fields(candidate); len(fields) > 0 && IsMedia(fields[0]) {
					add(fields[0], Asset)
				}
			}
		case key == "style" && strings.Contains(value, "url("):
			for _, target := range styleTargets(value, false) {
				add(target, Asset)
			}
		}
	}
}

func isHeading(tag string) bool { return oneOf(tag, "h1", "h2", "h3", "h4", "h5", "h6") }

func loadsWithPage(link html.Token) bool {
	for _, attribute := range link.Attr {
		if attribute.Key == "rel" {
			return containsAny(strings.ToLower(attribute.Val), "stylesheet", "icon", "manifest", "preload")
		}
	}
	return false
}
