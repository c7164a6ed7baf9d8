package files

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"frepl/core/host"
)

const (
	cleanTable = "width,height,kind\n1.5,2,café\n-3,4000,dog\n5,0.25,café\n"
	cleanShown = `["width" "height" "kind"] [3 3] [1.5 2 0 -3 4000 1 5 0.25 0] map[kind:[café dog]]`
)

// shown is the table, or the error, as text.
func shown(t *testing.T, text, options string) string {
	var given struct {
		Options
		Columns    []any           `json:"columns"`
		Categories json.RawMessage `json:"categories"`
	}
	if err := json.Unmarshal([]byte("{"+options+"}"), &given); err != nil {
		t.Fatal(err)
	}
	o := given.Options
	if json.Unmarshal(given.Categories, &o.Categories.Names) != nil {
		_ = json.Unmarshal(given.Categories, &o.Categories.Words) // or the option is absent
	}
	for _, choice := range given.Columns {
		if name, isName := choice.(string); isName {
			o.Columns = append(o.Columns, Column{Name: &name})
		} else {
			o.Columns = append(o.Columns, Column{Position: new(int(choice.(float64)))})
		}
	}
	a, err := readTable(inMemory(text), ',', o, newBudget(0))
	if err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(fmt.Sprintf("%q %v %v %v", a.Columns, a.Shape, host.As[float32](a.Bytes), a.Categories), " map[]")
}

func TestEverydayVariantsReadAlike(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	for name, text := range map[string]string{
		"clean":              cleanTable,
		"Excel":              "\ufeff" + with("\n", "\r\n"),
		"UTF-16":             string(host.As[byte](utf16.Encode([]rune("\ufeff" + with(",", "\t"))))),
		"old Mac":            with("\n", "\r"),
		"doubled returns":    with("\n", "\r\r\n"),
		"decimal commas":     with(",", ";", ".", ","),
		"quoted commas":      with("1.5", `"1,5"`, "0.25", `"0,25"`),
		"semicolons":         with(",", ";"),
		"bars":               with(",", " | "),
		"spaces and quotes":  with(",dog", `, "dog"`, ",", ", "),
		"thousands commas":   with("4000", `"4,000"`),
		"thousands points":   with(",", ";", ".", ",", "4000", "4.000"),
		"thousands spaces":   with("4000", "4\u202f000"),
		"other spellings":    with("4000", "+4E+03", "-", "−", "0.25", ".25", "\n5,", "\n5.,"),
		"title":              "Sizes, May\n\n" + cleanTable,
		"wide title":         "Sizes, May, 2024\n\n" + cleanTable,
		"padded title":       "Sizes,,\nRows,3,\n,,\n" + cleanTable,
		"comments":           "# made by, a, tool\n#\n" + cleanTable,
		"commented header":   "# " + cleanTable,
		"separator line":     "sep=:\n" + with(",", ":"),
		"empty rows":         with("dog\n", "dog\n\n,,\n  \n") + "\n,,\n",
		"trailing separator": with("\n", ",\n"),
		"only below":         with("é\n", "é,\n", "g\n", "g,\n"),
		"only in the header": with("kind", "kind,"),
		"left margin":        "," + with("\n", "\n,"),
		"decomposed accent":  with("2,café", "2,cafe\u0301"),
	} {
		if got := shown(t, text, ""); got != cleanShown {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTables(t *testing.T) {
	for _, c := range []struct{ text, options, want string }{
		{"1,2\n3,4", "", `[] [2 2] [1 2 3 4]`},
		{"0,1,2\n3,4,5", "", `[] [2 3] [0 1 2 3 4 5]`},
		{"1,5;2,5\n3,5;4,5", "", `[] [2 2] [1.5 2.5 3.5 4.5]`},
		{"5.1,b\n4.9,a\n5,b", "", `[] [3 2] [5.1 1 4.9 0 5 1] map[1:[a b]]`},
		{"0,1\n1,0", "", `[] [2 2] [0 1 1 0]`},
		{",0\n0,0.5\n1,3", "", `["" "0"] [2 2] [0 0.5 1 3]`},
		{"1,True\n2,False", "", `[] [2 2] [1 1 2 0] map[1:[False True]]`},
		{"a,b\nTRUE,true\nTrue,maybe", "", `["a" "b"] [2 2] [1 1 1 0] map[a:[false True] b:[maybe true]]`},
		{"x,tree\n1,oak\n2,\n3,ash\n4,NA", "", `["x" "tree"] [4 2] [1 1 2 NaN 3 0 4 NaN] map[tree:[ash oak]]`},
		{"a,b\nNA,None\n3,#N/A\nNULL,4\n5,None", "", `["a" "b"] [4 2] [NaN NaN 3 NaN NaN 4 5 NaN]`},
		{"pain\nNone\nMild", "", `["pain"] [2 1] [1 0] map[pain:[Mild None]]`},
		{"land\nNA\nDE", `"categories": ["land"]`, `["land"] [2 1] [1 0] map[land:[DE NA]]`},
		{"x\nb\nNA\n7", `"header": true, "categories": {"x": ["c", "b", "7"], "label": ["y"]}`,
			`["x"] [3 1] [1 NaN 2] map[x:[c b 7]]`},
		{"id,x,y\n$1,2,3", `"columns": ["y", 1]`, `["y" "x"] [1 2] [3 2]`},
		{"1,b\n2,b", `"columns": [1], "categories": {"0": ["a", "b"]}`, `[] [2 1] [1 1] map[0:[a b]]`},
		{"n\n331002651\n67886011\n331002651", "", `["n"] [3 1] [3.3100266e+08 6.788601e+07 3.3100266e+08]`},
		{"n\n20240103\n20240105", `"round": ["n"]`, `["n"] [2 1] [2.0240104e+07 2.0240104e+07]`},
		{"n\n20240104\n2.0240104e7", "", `["n"] [2 1] [2.0240104e+07 2.0240104e+07]`},
		{"n\n6.02214076e23\n6.02214077e23", "", `["n"] [2 1] [6.0221406e+23 6.0221406e+23]`},
		{"n\n20240103.5\n20240104.5", "", `["n"] [2 1] [2.0240104e+07 2.0240104e+07]`},
		{"id,list\n1,100;200\n2,300;400", "", `["id" "list"] [2 2] [1 0 2 1] map[list:[100;200 300;400]]`},
		{"1.0e+00  2.0e+00 \n3 4 \n", "", `[] [2 2] [1 2 3 4]`},
		{"# x y\n1.0e+00 2.0e+00\n3 4\n", "", `["x" "y"] [2 2] [1 2 3 4]`},
		{"a,b\n1st,c1\n2nd,c2\n", "", `["a" "b"] [2 2] [0 0 1 1] map[a:[1st 2nd] b:[c1 c2]]`},
		{"#,x\n1,2\n", "", `["#" "x"] [1 2] [1 2]`},
		{"city\nNew York\nSan Juan\n", "", `["city"] [2 1] [0 1] map[city:[New York San Juan]]`},
		{",0,1\n0,0.5,2\n1,3,4", "", `["" "0" "1"] [2 3] [0 0.5 2 1 3 4]`},
		{"x,x\na,b\nc,b", "", `["x" "x.1"] [2 2] [0 0 1 0] map[x:[a c] x.1:[b]]`},
		{"a\tb\tc\n1\t\t3\n\tnan\t-inf", "", `["a" "b" "c"] [2 3] [1 NaN 3 NaN NaN -Inf]`},
		{"1,\n2,3", "", `[] [2 2] [1 NaN 2 3]`},
		{"a,b,\nx,y,\nz,w,note\n", "", `["a" "b" ""] [2 3] [0 1 NaN 1 0 0] map[:[note] a:[x z] b:[w y]]`},
		{"x\n1\n\"\"\n\n2\n", "", `["x"] [3 1] [1 NaN 2]`},
		{"a,b\n1.234,2\n", "", `["a" "b"] [1 2] [1.234 2]`},
		{"a;b\n1.234;2\n1;0,5\n", "", `["a" "b"] [2 2] [1234 2 1 0.5]`},
		{"a;b\n1.234;2\n", `"decimal": ","`, `["a" "b"] [1 2] [1234 2]`},
		{"x\n1,5\n2,5", `"separator": ";"`, `["x"] [2 1] [1.5 2.5]`},
		{"a,b\nNA,1\n2,-999", `"missing": ["NA", "-999"]`, `["a" "b"] [2 2] [NaN 1 2 NaN]`},
		{"doors\n2\n5more\n2", `"categories": ["doors"]`, `["doors"] [3 1] [0 1 0] map[doors:[2 5more]]`},
		{"n,2019,2020\nx,5,7", `"header": true`, `["n" "2019" "2020"] [1 3] [0 5 7] map[n:[x]]`},
		{"a,b\na,c", `"header": false`, `[] [2 2] [0 0 0 1] map[0:[a] 1:[b c]]`},
		{"5\" disks\nRows,1\na,b\n1,2", `"skipRows": 2`, `["a" "b"] [1 2] [1 2]`},
		{"caf\xe9\n1", `"encoding": "windows-1252"`, `["café"] [1 1] [1]`},
	} {
		if got := shown(t, c.text, c.options); got != c.want {
			t.Errorf("%q with {%s}:\n got %s\nwant %s", c.text, c.options, got, c.want)
		}
	}
}

func TestRefusesDamagedAndAmbiguousTables(t *testing.T) {
	manyRows := strings.Repeat("1,2\n", 200)
	for _, c := range []struct{ text, options, want string }{
		{"a,b\n1,2\n3,4\n5\n6,7\n", "", `line 4: "5" has 1 cell, but line 1 has 2`},
		{"a,b\r\n" + manyRows + "1,2,3", "", `line 202: "1,2,3" has 3 cells`},
		{"1,2\n3,4,5\n6,7,8", "", `line 2: "3,4,5" has 3 cells, but line 1 has 2`},
		{"a,b\n" + manyRows + "1,2O\n", "", `line 202: "2O" in column "b" is not a number`},
		{"a,b\n1,?\n" + manyRows, "", `line 2: "?" in column "b" is not a number`},
		{"a\n1\n0x10", "", `line 3: "0x10"`},
		{"a\n1\n1_000", "", `line 3: "1_000"`},
		{"1,2O\n3,4\n", "", `line 1: this may be the header or a row of data`},
		{"Title,,\nn,2019,2020\nx,5,7", "", "line 2: this may be the header or a row of data"},
		{"0,1\n0.5,0.25", "", "counts from 0"},
		{"a,b\na,c", "", `"a" comes again`},
		{"NA,cat\n3,cat", "", "may be the header"},
		{"name,2019,2020\nuk,1,2\nfr,3,4", "", `"name" may be a column's name`},
		{"0,1,2,label\n0.5,1,2,cat", "", `"label" may be a column's name`},
		{"0,1,2\n7,0,9", "", "counts from 0"},
		{"2000,2010\n5,7", "", "look like years"},
		{"id\n20240103\n20240105", "", `line 3: "20240105" in column "id" would be the same float32 as "20240103"`},
		{"id\n2.024010300000000000e+07\n2.024010500000000000e+07", "", "the same float32"},
		{"id\n20240103.00\n20240105.00", "", "the same float32"},
		{"id\n20240103.0\n20240105.0", "", "the same float32"},
		{"x\n1\n9007199254740993\n9007199254740992", "", "the same float32"},
		{"x\noak\nelm", `"categories": {"x": ["oak"]}`, `line 3: "elm" in column "x" is not among the categories`},
		{"tree\noak", `"categories": {"tre": ["ash", "oak"]}`, "did you mean tree"},
		{"a\n1", `"columns": [1]`, "there is no column 1"},
		{"a,b\n#DIV/0!,2\n3,4", "", "fix: correct the cell"},
		{"a;b\n1;1.234\n", "", `line 2: "1.234" may be 1.234 or 1234`},
		{"a,b\n1,\"1,234\"\n", "", `line 2: "1,234" may be 1234 or 1.234`},
		{"a;b\n1.5;2\n3;2,5\n", "", `line 3: "2,5" is not a number with the table's decimal mark, "."`},
		{"x\n1,5\n2,5", "", `line 2: "1,5" may be one number or two`},
		{"x\n1 500\n2 500", "", `line 2: "1 500" may be one number or two`},
		{"a,b\n$5,1\n$6.50,2", "", `line 2: "$5" in column "a" is not a plain number`},
		{"a,b\n5 kg,1\n6 kg,2", "", `"5 kg" in column "a" is not a plain number`},
		{"a,b\ntensor(0.5),1\ntensor(1e-3),2", "", "is not a plain number"},
		{"a,b\n<0.5,1\n<1,2", "", "is not a plain number"},
		{"a,b\ncat,1\nCat,2", "", `line 3: "Cat" in column "a" would get another code than "cat" on line 2`},
		{"a\n1\n1e39", "", `line 3: "1e39" in column "a" is too large`},
		{"a,b\n1,\"x\n2,y\n", "", "line 2: a quote"},
		{"a,b\n" + manyRows + "1,\"2\n3,4\n", "", "line 202: a quote"},
		{"a\ncaf\xe9", "", `line 2: what follows "caf" is not UTF-8`},
		{"\ufeffa\ncaf\xe9", `"encoding": "utf-8"`, "is not UTF-8"},
		{"a\n1\n\x1b[2J", "", `"\x1b[2J"`},
		{strings.Repeat("1,", maxLine), "", "the limit for a row"},
		{"a,b\n", "", "no row of data"},
		{"\n,,\n", "", "no rows"},
		{"a\n1", `"separator": "ab"`, "one character"},
		{"kind\n1", `"categories": ["knid"]`, `did you mean kind`},
	} {
		if got := shown(t, c.text, c.options); !strings.Contains(got, c.want) {
			t.Errorf("%q with {%s}:\n got %s\nwant %s", c.text, c.options, got, c.want)
		}
	}
}

func TestWritesTables(t *testing.T) {
	table := mustLoad(t, scratchFile(t, "x.CSV", cleanTable))
	if got := encoded(t, "x.tsv", table); got != strings.ReplaceAll(cleanTable, ",", "\t") {
		t.Errorf("got %q", got)
	}
}

func TestWordsAreNotSavedAsFormulas(t *testing.T) {
	table := mustLoad(t, scratchFile(t, "in.csv", "@k,v\n=1+1,-2\n''=x,3\n-,4\n"))
	saved := encoded(t, "out.csv", table)
	if want := "'@k,v\n'=1+1,-2\n''=x,3\n-,4\n"; saved != want {
		t.Errorf("saved %q, want %q", saved, want)
	}
	if got, want := shown(t, saved, ""), `["@k" "v"] [3 2] [2 -2 0 3 1 4] map[@k:['=x - =1+1]]`; got != want {
		t.Errorf("read back %s, want %s", got, want)
	}
}

func FuzzTable(f *testing.F) {
	for _, seed := range []string{cleanTable, "# x y\n1 2\n", "sep=;\nT;;\n1.234;\"2,5\";\n;a;\r", ",0,1\n0,$5,\n"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		yes, no := true, false
		o := Options{Header: []*bool{nil, &yes, &no}[choice%3], Separator: []string{"", ";", " "}[choice/3%3]}
		a, err := readTable(inMemory(text), ',', o, newBudget(0))
		if err == nil && (a.Len() != host.Count(a.Shape) || a.Columns != nil && len(a.Columns) != a.Shape[1]) {
			t.Errorf("%d elements and %d names for shape %v", a.Len(), len(a.Columns), a.Shape)
		}
	})
}

func BenchmarkTable(b *testing.B) {
	for name, cell := range map[string]func() string{
		"integers":  func() string { return fmt.Sprint(rand.N(17)) },
		"fractions": func() string { return fmt.Sprintf("%.6f", rand.NormFloat64()) },
	} {
		var text strings.Builder
		for i := 1; i <= 64*20_000; i++ {
			text.WriteString(cell() + []string{"\n", ","}[min(i%64, 1)])
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if _, err := readTable(inMemory(text.String()), ',', Options{}, newBudget(0)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestARowOfWordsIsNoHeaderIfOneComesAgainAnywhere(t *testing.T) {
	filler := strings.Repeat("cat,eats,fish\n", 200)
	for text, want := range map[string]string{
		"dog,likes,bone\n" + filler + "dog,eats,fish\n": `"dog" comes again on line 202`,
		"dog,likes,bone\n" + "cat,eats,dog\n":           `"dog" comes again on line 2`,
		"head,relation,tail\n" + filler:                 `["head" "relation" "tail"] [200 3]`,
	} {
		if got := shown(t, text, ""); !strings.Contains(got, want) {
			t.Errorf("got %.100s, want %s", got, want)
		}
	}
}
