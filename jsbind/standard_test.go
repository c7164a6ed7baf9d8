package jsbind

import "testing"

// The expected texts are those of ECMA-402, as browsers give them.
func TestLocales(t *testing.T) {
	expect(t,
		`(1234567.5).toLocaleString("en-US")`, "1,234,567.5",
		`(1234567.8915).toLocaleString()`, "1,234,567.892",
		`(-1234.5).toLocaleString("de-DE", {minimumFractionDigits: 2})`, "-1.234,50",
		`(12345678).toLocaleString(["en-IN"])`, "1,23,45,678",
		`[0.5, 2.5, 999.5].toLocaleString("en", {maximumFractionDigits: 0})`, "1,3,1,000",
		`(1.005).toLocaleString("en", {maximumFractionDigits: 2})`, "1.01",
		`(0.1).toLocaleString("en", {maximumFractionDigits: 20})`, "0.1",
		`(0.2565).toLocaleString("en", {style: "percent", maximumFractionDigits: 1})`, "25.7%",
		`[123456, 0.00012345].toLocaleString("en", {maximumSignificantDigits: 2})`, "120,000,0.00012",
		`(1234).toLocaleString("en", {useGrouping: false, minimumIntegerDigits: 6})`, "001234",
		`[NaN, Infinity, -Infinity, 0, null, 1e21].toLocaleString()`, "NaN,∞,-∞,0,,1,000,000,000,000,000,000,000",
		`[2n ** 62n, 2n ** 64n].toLocaleString()`, "4,611,686,018,427,387,904,18,446,744,073,709,551,616",
		`Float32Array.of(1000.5).toLocaleString("de")`, "1.000,5",
		`(5).toLocaleString("en", {notation: "compact"})`, `…the option "notation" is not supported…`,
		`(5).toLocaleString("not a locale")`, "…is not a locale…",
		`const loop = []; loop.push(loop); loop.toLocaleString()`, "…nested more than…",
		`new Date(2024, 0, 3, 15, 4).toLocaleString("en-US")`, "1/3/2024, 3:04:00 PM",
		`new Date(0).toLocaleDateString("de")`, "…only for en-US…",
		`["w10", "w9", "w0", "w1b", "w0b", "w100"].sort((a, b) => a.localeCompare(b, undefined, {numeric: true})).join()`,
		"w0,w0b,w1b,w9,w10,w100",
		`["w10".localeCompare("w9"), "a".localeCompare("B"), "ä".localeCompare("z", "sv")].join()`, "-1,-1,1",
		`["base", "accent", "variant"].map(sensitivity =>
			["A", "á"].map(b => "a".localeCompare(b, "en", {sensitivity}))).join(" ")`, "0,0 0,-1 -1,-1",
		`"i".toLocaleUpperCase("tr") + "I".toLocaleLowerCase()`, "İi",
	)
}

func TestStructuredClone(t *testing.T) {
	expect(t,
		`const data = Float32Array.of(1, 2)
		const old = {data, end: data.subarray(1), map: new Map([[1, new Set([2n])]]), when: new Date(5), list: [/a/g]}
		old.self = old
		const copy = structuredClone(old)
		copy.data[1] = 7
		;[old.data[1], copy.end[0], copy.self === copy, copy.map.get(1).has(2n), +copy.when, copy.list].join()`,
		"2,7,true,true,5,/a/g",
		`structuredClone(new RangeError("far")) instanceof RangeError`, "true",
		`structuredClone({f() {}})`, "…DataCloneError: a function cannot be cloned…",
		`structuredClone([fr])`, "…cannot be cloned…",
	)
}

func TestAsyncGenerators(t *testing.T) {
	expect(t,
		"async function* upTo(n) { for (let i = 0; i < n; i++) yield await i }", "",
		"const batches = {async *[Symbol.asyncIterator]() { yield* upTo(3) }}", "",
		"const seen = []; for await (const i of batches) seen.push(i); seen", "[ 0, 1, 2 ]",
		"class Data { static async *all() {\n nope } }; await Data.all().next()", "[5]:2:2: ReferenceError…",
	)
}

func TestShownStringsStayText(t *testing.T) {
	expect(t, `"\x1b]0;title\x07\tend"`, `\x1b]0;title\…`+"\tend")
}
