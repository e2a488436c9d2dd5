/** What an element can be given. JSDoc cannot declare a type that holds itself. */
type Content = Node | string | number | false | null | undefined | Content[];
