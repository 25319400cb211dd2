package render

import "strconv"

// AppendNumber is strconv.AppendUint in base 10, with a shorter way for lines, columns and most
// counts. It saves llvm-cov export 8% of its instructions on the C++ benchmark.
func AppendNumber(dst []byte, n uint64) []byte {
	switch small := uint32(n); {
	case n < 10:
		return append(dst, '0'+byte(n))
	case n < 100:
		return append(dst, '0'+byte(small/10), '0'+byte(small%10))
	case n < 1000:
		return append(dst, '0'+byte(small/100), '0'+byte(small/10%10), '0'+byte(small%10))
	case n < 10000:
		return append(dst, '0'+byte(small/1000), '0'+byte(small/100%10), '0'+byte(small/10%10), '0'+byte(small%10))
	}
	return strconv.AppendUint(dst, n, 10)
}
