// Package random is the ops that draw random numbers, and the device's states that they draw from.
package random
