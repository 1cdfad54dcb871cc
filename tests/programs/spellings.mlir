// Types, attributes, aliases and locations, and the ops that structure.mlir leaves out.
#place = loc("kernel.py":7:3)
#rows = affine_map<(i, j)[n] -> (j - i * 2, (i + j) floordiv 2 - n, -(i mod 3), i - 4)>
#values = dense<[[1, 2], [3, 255]]> : tensor<2x2xui8>
!lanes = vector<2x[4]xsi7>

module @outer attributes {my.map = #rows, "my.odd name" = [unit, true, i16, (f32) -> ()]} {
  memref.global "private" constant @table : memref<2x2xui8> = #values {alignment = 16}
  memref.global @blank : memref<3xvector<2xf16>, 2> = uninitialized
  memref.global "private" @elsewhere : memref<bf16>

  func.func private @types(i1, ui64, si3, i63, bf16, !lanes, vector<f64>, memref<*xindex, 1>,
      memref<0x?xvector<3xi1>, strided<[?, -2], offset: 5>, "shared">, tensor<*xf16>, tensor<0xi8>)

  func.func @constants(%unused: none loc(fused["a", #place])) attributes {
      my.arrays = {a = array<i8: -1, 2>, b = array<f32>, c = array<i1: true>},
      my.floats = [0x7FF0000000000000 : f64, -0.0 : f16, 1.0e-45 : f32, 3.140625 : bf16, 0.1],
      my.hex = dense<"0x0100FFFF"> : tensor<2xi16>,
      my.ints = [-9223372036854775808, 18446744073709551615 : ui64, 0xFF : i8, -4 : si3],
      my.symbols = [@"a b", @outer::@types],
      my.text = "tab\t quote\" nul\00 slash\\"} {
    %0 = arith.constant dense<[-8, 7]> : vector<2xi4> loc(#place)
    %1 = arith.constant {my.note} dense<true> : vector<i1> loc(callsite("f" at "a.py":1:2))
    %2 = "arith.constant"() <{value = 1 : index}> : () -> index loc(#later)
    return loc(unknown)
  } loc("b.py":1:2 to 3:4)

  func.func @arithmetic(%x: f64, %v: vector<2xf32>, %n: vector<2xi32>) {
    %0 = arith.truncf %x upward fastmath<nnan,ninf> : f64 to f16
    %1:2 = arith.addui_extended %n, %n : vector<2xi32>, vector<2xi1>
    %2:2 = arith.mulsi_extended %n, %n : vector<2xi32>
    %3 = arith.divsi %n, %n exact : vector<2xi32>
    %4 = arith.trunci %n overflow<nsw, nuw> : vector<2xi32> to vector<2xi3>
    %5 = math.fpowi %v, %n fastmath<fast> : vector<2xf32>, vector<2xi32>
    %6 = math.ipowi %n, %n : vector<2xi32>
    %7 = math.clampf %v to [%v, %5] : vector<2xf32>
    %8:2 = math.sincos %x : f64
    %9 = math.isnormal %v : vector<2xf32>
    return
  }

  func.func @buffers(%m: memref<?x6xf32, strided<[?, 2], offset: 1>>, %n: index) {
    %0 = memref.expand_shape %m [[0, 1], [2, 3]] output_shape [%n, 2, 2, 3]
        : memref<?x6xf32, strided<[?, 2], offset: 1>>
        into memref<?x2x2x3xf32, strided<[?, ?, 6, 2], offset: 1>>
    %1 = memref.collapse_shape %0 [[0], [1, 2, 3]]
        : memref<?x2x2x3xf32, strided<[?, ?, 6, 2], offset: 1>>
        into memref<?x12xf32, strided<[?, 2], offset: 1>>
    %2 = memref.alloc() : memref<4xf32>
    %3 = memref.realloc %2(%n) {alignment = 8} : memref<4xf32> to memref<?xf32>
    %4 = memref.assume_alignment %3, 8 : memref<?xf32>
    %5 = memref.cast %4 : memref<?xf32> to memref<*xf32>
    %6 = memref.rank %5 : memref<*xf32>
    memref.copy %5, %3 : memref<*xf32> to memref<?xf32>
    %7 = memref.get_global @table : memref<2x2xui8>
    %8 = memref.cast %3 : memref<?xf32> to memref<?xf32, strided<[1]>>
    %9 = memref.expand_shape %8 [[0, 1]] output_shape [%n, 2]
        : memref<?xf32, strided<[1]>> into memref<?x2xf32>
    return
  }
}
#later = loc("c.py":5:6)
