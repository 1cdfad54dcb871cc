module {
  func.func @rows(%arg0: memref<?xf64> {vecir.cached, vecir.name = "x"}, %arg1: memref<?xi64> {vecir.cached, vecir.name = "out"}) -> i64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 0.000000e+00 : f64
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c3 = arith.constant 3 : index
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %1 = memref.dim %arg1, %c0 : memref<?xi64>
    %2 = memref.alloc() {vecir.temporary} : memref<4xindex>
    scf.for %arg2 = %c0 to %0 step %c1 {
      %3 = memref.load %arg0[%arg2] : memref<?xf64>
      %4 = arith.cmpf ogt, %3, %cst : f64
      scf.if %4 {
        %5 = vecir.gamma %3 : f64
        %6 = memref.alloc(%c2) {vecir.scratch, vecir.temporary} : memref<?xf64>
        memref.store %5, %6[%c0] : memref<?xf64>
        memref.store %5, %6[%c1] : memref<?xf64>
        %7 = vecir.items %2 : memref<4xindex> to memref<?x4xi64>
        %8 = memref.dim %7, %c0 : memref<?x4xi64>
        %9 = arith.addi %8, %c1 : index
        vecir.resize holds %2 to %9 x 32 : memref<4xindex>
        %10 = vecir.items %2 : memref<4xindex> to memref<?x4xi64>
        vecir.put %6, %10[%8] at 0 : memref<?xf64>, memref<?x4xi64>
      }
    } {vecir.final}
    %11 = vecir.items %2 : memref<4xindex> to memref<?x4xi64>
    %12 = memref.dim %11, %c0 : memref<?x4xi64>
    %13 = arith.cmpi sge, %1, %12 : index
    %14 = arith.cmpi slt, %c0, %12 : index
    %15 = arith.cmpi uge, %12, %c4 : index
    %16 = arith.andi %14, %15 : i1
    %17 = arith.andi %13, %16 : i1
    %18 = scf.if %17 -> (index) {
      %19 = arith.remui %12, %c4 : index
      %20 = arith.subi %12, %19 : index
      scf.for %arg3 = %c0 to %20 step %c4 {
        %21 = vecir.get %11[%arg3] at 0 : memref<?x4xi64> to memref<?xf64>
        %22 = memref.cast %21 : memref<?xf64> to memref<?xf64, strided<[?], offset: ?>>
        %23:4 = memref.extract_strided_metadata %22 : memref<?xf64, strided<[?], offset: ?>> -> memref<f64>, index, index, index
        %24 = vecir.retype %23#0 : memref<f64> to memref<i64>
        %25 = memref.reinterpret_cast %24 to offset: [%23#1], sizes: [%23#2], strides: [1] : memref<i64> to memref<?xi64, strided<[1], offset: ?>>
        %26 = vecir.index check %c1 in %23#2 axis 0 : index, index to index
        %27 = memref.load %25[%26] : memref<?xi64, strided<[1], offset: ?>>
        memref.store %27, %arg1[%arg3] : memref<?xi64>
        %28 = arith.addi %arg3, %c1 : index
        %29 = vecir.get %11[%28] at 0 : memref<?x4xi64> to memref<?xf64>
        %30 = memref.cast %29 : memref<?xf64> to memref<?xf64, strided<[?], offset: ?>>
        %31:4 = memref.extract_strided_metadata %30 : memref<?xf64, strided<[?], offset: ?>> -> memref<f64>, index, index, index
        %32 = vecir.retype %31#0 : memref<f64> to memref<i64>
        %33 = memref.reinterpret_cast %32 to offset: [%31#1], sizes: [%31#2], strides: [1] : memref<i64> to memref<?xi64, strided<[1], offset: ?>>
        %34 = vecir.index check %c1 in %31#2 axis 0 : index, index to index
        %35 = memref.load %33[%34] : memref<?xi64, strided<[1], offset: ?>>
        memref.store %35, %arg1[%28] : memref<?xi64>
        %36 = arith.addi %arg3, %c2 : index
        %37 = vecir.get %11[%36] at 0 : memref<?x4xi64> to memref<?xf64>
        %38 = memref.cast %37 : memref<?xf64> to memref<?xf64, strided<[?], offset: ?>>
        %39:4 = memref.extract_strided_metadata %38 : memref<?xf64, strided<[?], offset: ?>> -> memref<f64>, index, index, index
        %40 = vecir.retype %39#0 : memref<f64> to memref<i64>
        %41 = memref.reinterpret_cast %40 to offset: [%39#1], sizes: [%39#2], strides: [1] : memref<i64> to memref<?xi64, strided<[1], offset: ?>>
        %42 = vecir.index check %c1 in %39#2 axis 0 : index, index to index
        %43 = memref.load %41[%42] : memref<?xi64, strided<[1], offset: ?>>
        memref.store %43, %arg1[%36] : memref<?xi64>
        %44 = arith.addi %arg3, %c3 : index
        %45 = vecir.get %11[%44] at 0 : memref<?x4xi64> to memref<?xf64>
        %46 = memref.cast %45 : memref<?xf64> to memref<?xf64, strided<[?], offset: ?>>
        %47:4 = memref.extract_strided_metadata %46 : memref<?xf64, strided<[?], offset: ?>> -> memref<f64>, index, index, index
        %48 = vecir.retype %47#0 : memref<f64> to memref<i64>
        %49 = memref.reinterpret_cast %48 to offset: [%47#1], sizes: [%47#2], strides: [1] : memref<i64> to memref<?xi64, strided<[1], offset: ?>>
        %50 = vecir.index check %c1 in %47#2 axis 0 : index, index to index
        %51 = memref.load %49[%50] : memref<?xi64, strided<[1], offset: ?>>
        memref.store %51, %arg1[%44] : memref<?xi64>
      } {vecir.final, vecir.one_pass}
      scf.yield %20 : index
    } else {
      scf.yield %c0 : index
    }
    scf.for %arg4 = %18 to %12 step %c1 {
      %52 = arith.index_cast %arg4 : index to i64
      %53 = vecir.index check wrap %52 in %12 axis 0 : i64, index to index
      %54 = vecir.get %11[%53] at 0 : memref<?x4xi64> to memref<?xf64>
      %55 = memref.cast %54 : memref<?xf64> to memref<?xf64, strided<[?], offset: ?>>
      %56:4 = memref.extract_strided_metadata %55 : memref<?xf64, strided<[?], offset: ?>> -> memref<f64>, index, index, index
      %57 = vecir.retype %56#0 : memref<f64> to memref<i64>
      %58 = memref.reinterpret_cast %57 to offset: [%56#1], sizes: [%56#2], strides: [1] : memref<i64> to memref<?xi64, strided<[1], offset: ?>>
      %59 = vecir.index check %c1 in %56#2 axis 0 : index, index to index
      %60 = memref.load %58[%59] : memref<?xi64, strided<[1], offset: ?>>
      %61 = vecir.index check wrap %52 in %1 axis 0 : i64, index to index
      memref.store %60, %arg1[%61] : memref<?xi64>
    } {vecir.fallback, vecir.final}
    %62 = vecir.items %2 : memref<4xindex> to memref<?x4xi64>
    %63 = memref.dim %62, %c0 : memref<?x4xi64>
    %64 = arith.index_cast %63 : index to i64
    return %64 : i64
  }
}
