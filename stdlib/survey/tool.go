package survey

// Tool is a program that a domain runs.
type Tool struct {
	Name string
}
