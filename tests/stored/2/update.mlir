module {
  func.func @update(%arg0: memref<?xf64> {vecir.name = "table"}, %arg1: memref<?xi32> {vecir.cached, vecir.name = "idx"}, %arg2: memref<?xf64> {vecir.cached, vecir.name = "x"}, %arg3: memref<?xf64> {vecir.cached, vecir.name = "out"}) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 0.000000e+00 : f64
    %true = arith.constant true
    %c72057594037927936 = arith.constant 72057594037927936 : index
    %c144115188075855872 = arith.constant 144115188075855872 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %c8 = arith.constant 8 : index
    %c16777216 = arith.constant 16777216 : index
    %c256 = arith.constant 256 : index
    %c264 = arith.constant 264 : index
    %c512 = arith.constant 512 : index
    %cst_0 = arith.constant dense<0.000000e+00> : vector<16xf64>
    %cst_1 = arith.constant dense<true> : vector<16xi1>
    %cst_2 = arith.constant dense<0> : vector<16xi32>
    %c2 = arith.constant 2 : index
    %c4096 = arith.constant 4096 : index
    %c-16 = arith.constant -16 : index
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %1 = memref.dim %arg1, %c0 : memref<?xi32>
    %2 = memref.dim %arg2, %c0 : memref<?xf64>
    %3 = memref.dim %arg3, %c0 : memref<?xf64>
    %4 = arith.minsi %2, %1 : index
    %5 = arith.minsi %4, %3 : index
    %6 = arith.addi %1, %c72057594037927936 : index
    %7 = arith.cmpi ult, %6, %c144115188075855872 : index
    %8 = arith.addi %3, %c72057594037927936 : index
    %9 = arith.cmpi ult, %8, %c144115188075855872 : index
    %10 = arith.andi %7, %9 : i1
    %11:2 = scf.while (%arg4 = %c0, %arg5 = %c0) : (index, index) -> (index, index) {
      %12 = arith.cmpi slt, %arg4, %5 : index
      %13 = arith.subi %5, %arg4 : index
      %14 = arith.cmpi uge, %13, %c16 : index
      %15 = arith.andi %12, %14 : i1
      %16 = arith.andi %10, %15 : i1
      %17:3 = scf.if %16 -> (index, index, index) {
        %18 = vecir.disjoint %arg2, %arg3 : memref<?xf64>, memref<?xf64>
        %19 = vecir.identical %arg2, %arg3 : memref<?xf64>, memref<?xf64>
        %20 = arith.ori %18, %19 : i1
        %21 = vecir.disjoint %arg1, %arg3 : memref<?xi32>, memref<?xf64>
        %22 = vecir.identical %arg1, %arg3 : memref<?xi32>, memref<?xf64>
        %23 = arith.ori %21, %22 : i1
        %24 = arith.andi %20, %23 : i1
        %25 = vecir.disjoint %arg0, %arg3 : memref<?xf64>, memref<?xf64>
        %26 = arith.andi %24, %25 : i1
        %27 = vecir.small %arg0 : memref<?xf64>
        %28 = arith.andi %26, %27 : i1
        %29 = arith.select %28, %5, %arg4 : index
        %30 = arith.subi %29, %arg4 : index
        %31 = arith.remui %30, %c16 : index
        %32 = arith.subi %29, %31 : index
        %33 = vecir.attempt {
          %34:4 = memref.extract_strided_metadata %arg1 : memref<?xi32> -> memref<i32>, index, index, index
          %35 = arith.muli %0, %c8 : index
          %36 = arith.addi %1, %c-16 : index
          %37 = arith.maxsi %36, %c0 : index
          %38 = arith.cmpi sge, %35, %c16777216 : index
          %39 = arith.select %38, %37, %c0 : index
          %40 = arith.index_cast %0 : index to i32
          %41 = vector.broadcast %40 : i32 to vector<16xi32>
          scf.for %arg6 = %arg4 to %32 step %c16 {
            %42 = arith.addi %arg6, %c64 : index
            %43 = arith.cmpi ult, %42, %39 : index
            scf.if %43 {
              %44 = memref.reinterpret_cast %34#0 to offset: [0], sizes: [%1], strides: [1] : memref<i32> to memref<?xi32, strided<[1]>>
              scf.for %arg7 = %c0 to %c16 step %c1 {
                %45 = arith.addi %42, %arg7 : index
                %46 = memref.load %44[%45] : memref<?xi32, strided<[1]>>
                %47 = arith.index_cast %46 : i32 to index
                vecir.prefetch distant %arg0[%47] : memref<?xf64>
              } {vecir.brief, vecir.final}
            } {vecir.cold}
            %48 = arith.addi %arg6, %c256 : index
            vecir.prefetch %arg2[%48] : memref<?xf64>
            %49 = arith.addi %arg6, %c264 : index
            vecir.prefetch %arg2[%49] : memref<?xf64>
            %50 = arith.addi %arg6, %c512 : index
            vecir.prefetch %arg1[%50] : memref<?xi32>
            vecir.prefetch %arg3[%48] : memref<?xf64>
            vecir.prefetch %arg3[%49] : memref<?xf64>
            %51 = vector.load %arg2[%arg6] : memref<?xf64>, vector<16xf64>
            %52 = arith.cmpf ogt, %51, %cst_0 : vector<16xf64>
            %53 = vector.reduction <or>, %52 : vector<16xi1> into i1
            scf.if %53 {
              %54 = vector.load %arg1[%arg6] : memref<?xi32>, vector<16xi32>
              %55 = arith.cmpi uge, %54, %41 : vector<16xi32>
              %56 = arith.andi %55, %52 : vector<16xi1>
              %57 = vector.reduction <or>, %56 : vector<16xi1> into i1
              %58 = scf.if %57 -> (vector<16xi32>) {
                %59 = arith.addi %54, %41 : vector<16xi32>
                %60 = arith.cmpi slt, %54, %cst_2 : vector<16xi32>
                %61 = arith.select %60, %59, %54 : vector<16xi1>, vector<16xi32>
                %62 = arith.cmpi ult, %61, %41 : vector<16xi32>
                %63 = arith.xori %62, %cst_1 : vector<16xi1>
                %64 = arith.andi %63, %52 : vector<16xi1>
                %65 = vector.reduction <or>, %64 : vector<16xi1> into i1
                %66 = arith.xori %65, %true : i1
                vecir.guard %66 else %arg6 : index
                scf.yield %61 : vector<16xi32>
              } else {
                scf.yield %54 : vector<16xi32>
              } {vecir.cold}
              %67 = vector.gather %arg0[%c0] [%58], %52, %cst_0 {vecir.small_base} : memref<?xf64>, vector<16xi32>, vector<16xi1>, vector<16xf64> into vector<16xf64>
              %68 = arith.mulf %67, %51 : vector<16xf64>
              vector.maskedstore %arg3[%arg6], %52, %68 : memref<?xf64>, vector<16xi1>, vector<16xf64>
            }
          } {vecir.final, vecir.one_pass}
          vecir.yield %32 : index
        } : () -> index
        %69 = arith.cmpi ne, %33, %32 : index
        %70 = arith.muli %arg5, %c2 : index
        %71 = arith.subi %33, %arg4 : index
        %72 = arith.minsi %70, %c4096 : index
        %73 = arith.subi %72, %71 : index
        %74 = arith.maxsi %73, %c16 : index
        %75 = arith.subi %2, %33 : index
        %76 = arith.minui %74, %75 : index
        %77 = arith.addi %33, %76 : index
        %78 = arith.select %69, %77, %2 : index
        scf.yield %33, %78, %74 : index, index, index
      } else {
        scf.yield %arg4, %2, %c0 : index, index, index
      }
      scf.for %arg8 = %17#0 to %17#1 step %c1 {
        %79 = arith.index_cast %arg8 : index to i64
        %80 = vecir.index check wrap %79 in %2 axis 0 : i64, index to index
        %81 = memref.load %arg2[%80] : memref<?xf64>
        %82 = arith.cmpf ogt, %81, %cst : f64
        scf.if %82 {
          %83 = vecir.index check wrap %79 in %1 axis 0 : i64, index to index
          %84 = memref.load %arg1[%83] : memref<?xi32>
          %85 = vecir.index check wrap %84 in %0 axis 0 : i32, index to index
          %86 = memref.load %arg0[%85] : memref<?xf64>
          %87 = arith.mulf %86, %81 : f64
          %88 = vecir.index check wrap %79 in %3 axis 0 : i64, index to index
          memref.store %87, %arg3[%88] : memref<?xf64>
        }
      } {vecir.fallback, vecir.final}
      %89 = arith.cmpi slt, %17#1, %2 : index
      scf.condition(%89) %17#1, %17#2 : index, index
    } do {
    ^bb0(%arg9: index, %arg10: index):
      scf.yield %arg9, %arg10 : index, index
    } attributes {vecir.final, vecir.resumes}
    return
  }
}
