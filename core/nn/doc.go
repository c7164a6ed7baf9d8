// Package nn is the layers and losses of neural networks.
package nn
