package web

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
	"github.com/conductor/conductor/stdlib/survey/internal/yamldoc"
)

// description is an OpenAPI 3 or Swagger 2 document. It is for one goroutine.
type description struct {
	// root has no file if the app served it.
	root   value
	broken *yamldoc.SyntaxError
	tree   *source.Tree
	// documents has each file that a reference has led to.
	documents map[string]yamldoc.Node
}

// value is a part of a description, with the file that its references start from.
type value struct {
	yamldoc.Node
	file string
}

func (v value) get(keys ...string) value { return value{v.Get(keys...), v.file} }

func (v value) place() place {
	if v.file == "" {
		return place{}
	}
	return place{v.file, v.Line}
}

func descriptionsIn(tree *source.Tree, excluded func(string) bool) (found []*description) {
	version := regexp.MustCompile(`(?m)(^|")(openapi|swagger)"? *: *["']?[23]\.`)
	for _, file := range tree.Files {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.Path)) || file.Role > source.Support || strings.Contains(file.Dir, "example") || excluded(file.Path) {
			continue
		}
		text := file.Text
		if name := file.Name(); text == "" && (strings.Contains(name, "openapi") || strings.Contains(name, "swagger")) { // too large to have been read
			data, _ := fs.ReadFile(tree.FS, file.Path)
			text = string(data)
		}
		if (strings.Contains(text, "openapi") || strings.Contains(text, "swagger")) && version.MatchString(text) {
			if d := describe(tree, file.Path, text); d.broken != nil || d.isOpenAPI() {
				found = append(found, d)
			}
		}
	}
	return found
}

func describe(tree *source.Tree, file, text string) *description {
	root, broken := yamldoc.Parse(text)
	return &description{root: value{root, file}, broken: broken, tree: tree, documents: map[string]yamldoc.Node{file: root}}
}

func (d *description) isOpenAPI() bool {
	return d.root.Get("openapi").Text()+d.root.Get("swagger").Text() != "" && d.root.Get("paths").Present()
}

// target returns what a reference leads to, in this file or another of the project's.
// Nothing is fetched: what lies elsewhere is absent.
func (d *description) target(reference value) value {
	file, pointer, _ := strings.Cut(reference.Get("$ref").Text(), "#")
	if file == "" {
		file = reference.file
	} else {
		file = path.Join(path.Dir(reference.file), file)
	}
	if _, read := d.documents[file]; !read && d.tree.File(file) != nil {
		d.documents[file], _ = yamldoc.Parse(d.tree.File(file).Text)
	}
	node := d.documents[file]
	pointer, _ = url.PathUnescape(pointer)
	for _, key := range strings.Split(pointer, "/")[1:] {
		if at, err := strconv.Atoi(key); err == nil && at >= 0 && at < len(node.Items()) {
			node = node.Items()[at]
		} else {
			node = node.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
		}
	}
	return value{node, file}
}

func (d *description) resolve(v value) value {
	for hops := 0; hops < 20 && v.Get("$ref").Text() != ""; hops++ {
		v = d.target(v)
	}
	return v
}

// bases returns what may stand before the paths, the likeliest first.
func (d *description) bases() []string {
	bases := []string{d.root.Get("basePath").Text()}
	for _, server := range d.root.Get("servers").Items() {
		address := server.Get("url").Text()
		for name, variable := range server.Get("variables").Fields() {
			address = strings.ReplaceAll(address, "{"+name+"}", variable.Get("default").Text())
		}
		if parsed, err := url.Parse(address); err == nil {
			bases = append(bases, parsed.Path)
		}
	}
	bases = slices.DeleteFunc(bases, func(base string) bool { return strings.Trim(base, "/.") == "" })
	for i, base := range bases {
		bases[i] = "/" + strings.Trim(base, "/")
	}
	return append(slices.Compact(bases), "")
}

// operation is one method of one path.
type operation struct {
	value
	method, pattern string
	// target is the pattern with its required parameters. guessed is set if it has
	// any, so that a refusal says nothing of the app.
	target  string
	guessed bool
}

func (d *description) operations() (all []operation) {
	for pattern, node := range d.root.Get("paths").Fields() {
		item := d.resolve(value{node, d.root.file})
		for _, method := range []string{"get", "post", "put", "patch", "delete"} {
			if op := (operation{value: d.resolve(item.get(method)), method: strings.ToUpper(method), pattern: pattern}); op.Present() && strings.HasPrefix(pattern, "/") {
				d.fill(&op, op.get("parameters"), item.get("parameters"))
				all = append(all, op)
			}
		}
	}
	return all
}

func (d *description) fill(op *operation, lists ...value) {
	op.target = op.pattern
	query := url.Values{}
	for _, list := range lists {
		for _, node := range list.Items() {
			parameter := d.resolve(value{node, list.file})
			switch name, in := parameter.Get("name").Text(), parameter.Get("in").Text(); {
			case in == "path":
				op.target = strings.ReplaceAll(op.target, "{"+name+"}", url.PathEscape(d.sampleOf(parameter)))
			case parameter.Get("required").Text() != "true":
			case in == "query" && !query.Has(name):
				query.Set(name, d.sampleOf(parameter))
			default:
				op.guessed = true
			}
		}
	}
	if op.target = (route{pattern: strings.ReplaceAll(op.target, ":", "%3A")}).sample(); len(query) > 0 {
		op.target += "?" + query.Encode()
	}
	op.target = strings.ReplaceAll(op.target, "%3A", ":")
	op.guessed = op.guessed || op.target != op.pattern
}

// sampleOf prefers a value that the description gives.
func (d *description) sampleOf(parameter value) string {
	schema := d.resolve(parameter.get("schema"))
	if !schema.Present() { // Swagger 2 has it in the parameter itself
		schema = parameter
	}
	first := func(list yamldoc.Node) string { return append(list.Items(), yamldoc.Node{})[0].Text() }
	byFormat := map[string]string{"uuid": sampleUUID, "date": "2024-01-01", "date-time": "2024-01-01T00:00:00Z", "email": "user@example.com", "boolean": "true"}
	return cmp.Or(d.exampleOf(parameter).Text(), schema.Get("example").Text(), first(schema.Get("examples")), schema.Get("default").Text(), first(schema.Get("enum")),
		byFormat[schema.Get("format").Text()], byFormat[schema.Get("type").Text()], schema.Get("minimum").Text(), "1")
}

// exampleOf returns the first example of a parameter or a body.
func (d *description) exampleOf(v value) yamldoc.Node {
	for _, example := range v.Get("examples").Fields() {
		return d.resolve(value{example, v.file}).Get("value")
	}
	return v.Get("example")
}
