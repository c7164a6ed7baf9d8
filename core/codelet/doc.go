// Package codelet is the vertices that users write in JavaScript. jsbind runs their code; this package gives them their
// tiles and their data, and turns what they have counted into the step's time.
//
// addVertex (computeset.go) and tileMap (tilemap.go) each make a family, a rule for the vertices of one compute set.
// Start with family.go, and then run.go.
package codelet
