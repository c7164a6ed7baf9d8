// Package files reads and writes the user's files: text, tables (.csv, .tsv), NumPy arrays (.npy, .npz)
// and safetensors.
//
// Start at Load and Encoder. Nothing that a header claims is allocated before it is checked against the
// file's real size, an ambiguous table is refused and never guessed at, and WriteWhole leaves either the
// old file or the complete new one.
//
// A table does not say how it was written, so readTable works that out in this order:
//
//   - table_text.go decodes the text, and splits it into rows;
//   - table_separator.go finds the separator, from a sample of the first rows;
//   - table_layout.go skips titles and empty margins, and table_header.go decides whether there is a header;
//   - table_column.go names and chooses the columns;
//   - table_cell.go reads each cell, as a number (table_number.go) or as a word (table_words.go).
package files
