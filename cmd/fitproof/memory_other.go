//go:build !linux

package main

func respectMemoryCap() {}
