package main

// What a test file holds; docs/worker-protocol.md defines it.

import (
	"bytes"
	"encoding/binary"
)

func scramble(x, key uint32) uint32 {
	x = (x^x>>16)*0x7FEB352D + key
	x = (x ^ x>>15) * 0x846CA68B
	return x ^ x>>16
}

// fillContent puts into data what the file has at offset.
func fillContent(f *file, text bool, offset int64, data []byte) {
	sizeKey := scramble(uint32(f.Size), uint32(f.Size>>32)+1)
	indexKey := scramble(uint32(f.index)+1, sizeKey)
	for len(data) > 0 {
		number := offset / 4
		word := scramble(uint32(number)+sizeKey, indexKey+uint32(number>>32))
		if text {
			word = word&0x3F3F3F3F + 0x30303030
		}
		step := 1
		if offset%4 == 0 && len(data) >= 4 {
			step = 4
			binary.LittleEndian.PutUint32(data, word)
		} else {
			data[0] = byte(word >> (offset % 4 * 8))
		}
		data = data[step:]
		offset += int64(step)
	}
}

// holdsContent says whether data is what the file has at offset.
func holdsContent(f *file, text bool, offset int64, data []byte) bool {
	var block [4096]byte
	for len(data) > 0 {
		expected := block[:smaller(int64(len(block)), int64(len(data)))]
		fillContent(f, text, offset, expected)
		if !bytes.HasPrefix(data, expected) {
			return false
		}
		data = data[len(expected):]
		offset += int64(len(expected))
	}
	return true
}
