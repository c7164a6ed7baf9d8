// Package codelet is vertices that users write in JavaScript, and place on tiles by hand.
package codelet
