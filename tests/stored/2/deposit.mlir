module {
  func.func @deposit(%arg0: memref<?xf64> {vecir.cached, vecir.name = "grid"}, %arg1: memref<?xi32> {vecir.cached, vecir.name = "idx"}, %arg2: memref<?xf64> {vecir.cached, vecir.name = "x"}) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 0.000000e+00 : f64
    %c8 = arith.constant 8 : index
    %c10 = arith.constant 10 : index
    %c2147483647 = arith.constant 2147483647 : index
    %c12 = arith.constant 12 : index
    %c63 = arith.constant 63 : index
    %c-1 = arith.constant -1 : index
    %0 = memref.dim %arg0, %c0 : memref<?xf64>
    %1 = memref.dim %arg1, %c0 : memref<?xi32>
    %2 = memref.dim %arg2, %c0 : memref<?xf64>
    %3 = vecir.disjoint %arg1, %arg0 : memref<?xi32>, memref<?xf64>
    %4 = vecir.disjoint %arg0, %arg2 : memref<?xf64>, memref<?xf64>
    %5 = arith.andi %3, %4 : i1
    %6 = arith.cmpi sge, %1, %2 : index
    %7 = arith.andi %6, %5 : i1
    %8 = arith.cmpi slt, %c0, %2 : index
    %9 = arith.andi %7, %8 : i1
    %10 = arith.select %9, %2, %c0 : index
    %11 = scf.if %9 -> (f64) {
      %12 = arith.maxsi %2, %c0 : index
      %13 = arith.minsi %12, %c2147483647 : index
      %14 = arith.muli %13, %c10 : index
      %15 = arith.maxsi %14, %c0 : index
      %16 = arith.minsi %15, %c2147483647 : index
      %17 = vecir.threads_for %16
      %18 = arith.minsi %17, %2 : index
      %19 = arith.maxsi %0, %c0 : index
      %20 = arith.minsi %19, %c2147483647 : index
      %21 = arith.muli %20, %c12 : index
      %22 = arith.maxsi %21, %c1 : index
      %23 = arith.divui %16, %22 : index
      %24 = arith.addi %23, %c1 : index
      %25 = arith.minsi %18, %24 : index
      %26 = memref.alloc(%25) : memref<?xf64>
      %27 = arith.ori %0, %c63 : index
      %28 = arith.addi %27, %c1 : index
      %29 = arith.addi %25, %c-1 : index
      %30 = arith.muli %29, %28 : index
      %31 = memref.alloc(%30) : memref<?xf64>
      vecir.launch %25 x @deposit.task0(%arg0, %31, %c0, %25, %arg1, %arg2, %26 : memref<?xf64>, memref<?xf64>, index, index, memref<?xi32>, memref<?xf64>, memref<?xf64>)
      %32:4 = memref.extract_strided_metadata %31 : memref<?xf64> -> memref<f64>, index, index, index
      %33 = arith.cmpi slt, %c0, %0 : index
      %34 = arith.cmpi uge, %0, %c8 : index
      %35 = arith.andi %33, %34 : i1
      %36 = arith.remui %0, %c8 : index
      %37 = arith.subi %0, %36 : index
      %38 = scf.for %arg3 = %c0 to %25 step %c1 iter_args(%arg4 = %cst) -> (f64) {
        %39 = memref.load %26[%arg3] : memref<?xf64>
        %40 = arith.addf %arg4, %39 : f64
        %41 = arith.cmpi ne, %arg3, %c0 : index
        scf.if %41 {
          %42 = arith.addi %arg3, %c-1 : index
          %43 = arith.muli %42, %28 : index
          %44 = vecir.advance %32#0 by %43 : memref<f64>
          %45 = memref.reinterpret_cast %44 to offset: [0], sizes: [%0], strides: [1] : memref<f64> to memref<?xf64, strided<[1]>>
          %46 = memref.cast %45 : memref<?xf64, strided<[1]>> to memref<?xf64>
          %47 = scf.if %35 -> (index) {
            scf.for %arg5 = %c0 to %37 step %c8 {
              %48 = vector.load %arg0[%arg5] : memref<?xf64>, vector<8xf64>
              %49 = vector.load %46[%arg5] : memref<?xf64>, vector<8xf64>
              %50 = arith.addf %48, %49 : vector<8xf64>
              vector.store %50, %arg0[%arg5] : memref<?xf64>, vector<8xf64>
            } {vecir.final, vecir.one_pass}
            scf.yield %37 : index
          } else {
            scf.yield %c0 : index
          }
          scf.for %arg6 = %47 to %0 step %c1 {
            %51 = memref.load %arg0[%arg6] : memref<?xf64>
            %52 = memref.load %46[%arg6] : memref<?xf64>
            %53 = arith.addf %51, %52 : f64
            memref.store %53, %arg0[%arg6] : memref<?xf64>
          } {vecir.final, vecir.implicit, vecir.independent, vecir.remainder, vecir.reorder}
        }
        scf.yield %40 : f64
      } {vecir.final, vecir.implicit}
      memref.dealloc %26 : memref<?xf64>
      memref.dealloc %31 : memref<?xf64>
      scf.yield %38 : f64
    } else {
      scf.yield %cst : f64
    }
    %54 = scf.for %arg7 = %10 to %2 step %c1 iter_args(%arg8 = %11) -> (f64) {
      %55 = arith.index_cast %arg7 : index to i64
      %56 = vecir.index check wrap %55 in %1 axis 0 : i64, index to index
      %57 = memref.load %arg1[%56] : memref<?xi32>
      %58 = vecir.index check wrap %57 in %0 axis 0 : i32, index to index
      %59 = memref.load %arg0[%58] : memref<?xf64>
      %60 = vecir.index check wrap %55 in %2 axis 0 : i64, index to index
      %61 = memref.load %arg2[%60] : memref<?xf64>
      %62 = arith.addf %59, %61 : f64
      memref.store %62, %arg0[%58] : memref<?xf64>
      %63 = memref.load %arg2[%60] : memref<?xf64>
      %64 = arith.addf %arg8, %63 : f64
      scf.yield %64 : f64
    } {vecir.fallback, vecir.final}
    return %54 : f64
  }
  func.func private @deposit.task0(%arg0: index, %arg1: memref<?xf64> {vecir.cached, vecir.name = "grid"}, %arg2: memref<?xf64> {vecir.name = "an array"}, %arg3: index, %arg4: index, %arg5: memref<?xi32> {vecir.cached, vecir.name = "idx"}, %arg6: memref<?xf64> {vecir.cached, vecir.name = "x"}, %arg7: memref<?xf64> {vecir.name = "an array"}) {
    %cst = arith.constant -0.000000e+00 : f64
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %c63 = arith.constant 63 : index
    %c-1 = arith.constant -1 : index
    %true = arith.constant true
    %c32 = arith.constant 32 : index
    %cst_0 = arith.constant dense<-0.000000e+00> : vector<32xf64>
    %c16 = arith.constant 16 : index
    %c8 = arith.constant 8 : index
    %cst_1 = arith.constant dense<-0.000000e+00> : vector<8xf64>
    %c64 = arith.constant 64 : index
    %c16777216 = arith.constant 16777216 : index
    %c512 = arith.constant 512 : index
    %c256 = arith.constant 256 : index
    %cst_2 = arith.constant dense<true> : vector<8xi1>
    %cst_3 = arith.constant dense<0> : vector<8xindex>
    %c2 = arith.constant 2 : index
    %c4096 = arith.constant 4096 : index
    %c-8 = arith.constant -8 : index
    %0 = memref.dim %arg1, %c0 : memref<?xf64>
    %1 = memref.dim %arg6, %c0 : memref<?xf64>
    %2 = arith.cmpi eq, %arg0, %c0 : index
    %3 = scf.if %2 -> (memref<?xf64>) {
      scf.yield %arg1 : memref<?xf64>
    } else {
      %4 = arith.ori %0, %c63 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.addi %arg0, %c-1 : index
      %7 = arith.muli %6, %5 : index
      %8:4 = memref.extract_strided_metadata %arg2 : memref<?xf64> -> memref<f64>, index, index, index
      %9 = vecir.advance %8#0 by %7 : memref<f64>
      %10 = memref.reinterpret_cast %9 to offset: [0], sizes: [%0], strides: [1] : memref<f64> to memref<?xf64, strided<[1]>>
      %11 = memref.cast %10 : memref<?xf64, strided<[1]>> to memref<?xf64>
      %12 = memref.dim %11, %c0 : memref<?xf64>
      %13 = arith.cmpi slt, %c0, %12 : index
      %14 = arith.cmpi uge, %12, %c32 : index
      %15 = arith.andi %13, %14 : i1
      %16 = scf.if %15 -> (index) {
        %17 = arith.remui %12, %c32 : index
        %18 = arith.subi %12, %17 : index
        scf.for %arg8 = %c0 to %18 step %c32 {
          vector.store %cst_0, %11[%arg8] : memref<?xf64>, vector<32xf64>
        } {vecir.final, vecir.one_pass}
        scf.yield %18 : index
      } else {
        scf.yield %c0 : index
      }
      scf.for %arg9 = %16 to %12 step %c1 {
        memref.store %cst, %11[%arg9] : memref<?xf64>
      } {vecir.fallback, vecir.final, vecir.implicit, vecir.independent, vecir.reorder}
      scf.yield %11 : memref<?xf64>
    } {vecir.private}
    %19 = arith.subi %1, %arg3 : index
    %20 = arith.divui %19, %arg4 : index
    %21 = arith.muli %arg0, %20 : index
    %22 = arith.remui %19, %arg4 : index
    %23 = arith.minsi %arg0, %22 : index
    %24 = arith.addi %21, %23 : index
    %25 = arith.addi %arg3, %24 : index
    %26 = arith.addi %arg0, %c1 : index
    %27 = arith.muli %26, %20 : index
    %28 = arith.minsi %26, %22 : index
    %29 = arith.addi %27, %28 : index
    %30 = arith.addi %arg3, %29 : index
    %31 = vecir.disjoint %arg6, %3 : memref<?xf64>, memref<?xf64>
    %32:3 = scf.while (%arg10 = %25, %arg11 = %c0, %arg12 = %cst) : (index, index, f64) -> (index, index, f64) {
      %33 = arith.cmpi slt, %arg10, %30 : index
      %34 = arith.subi %30, %arg10 : index
      %35 = arith.cmpi uge, %34, %c16 : index
      %36 = arith.andi %33, %35 : i1
      %37 = arith.andi %31, %36 : i1
      %38:4 = scf.if %37 -> (index, index, index, f64) {
        %39 = vecir.disjoint %arg5, %3 : memref<?xi32>, memref<?xf64>
        %40 = vecir.disjoint %3, %arg6 : memref<?xf64>, memref<?xf64>
        %41 = arith.andi %39, %40 : i1
        %42 = vecir.small %3 : memref<?xf64>
        %43 = arith.andi %41, %42 : i1
        %44 = arith.select %43, %30, %arg10 : index
        %45 = arith.subi %44, %arg10 : index
        %46 = arith.remui %45, %c8 : index
        %47 = arith.subi %44, %46 : index
        %48:2 = vecir.attempt {
          %49:4 = memref.extract_strided_metadata %arg5 : memref<?xi32> -> memref<i32>, index, index, index
          %50 = memref.dim %arg5, %c0 : memref<?xi32>
          %51 = memref.dim %3, %c0 : memref<?xf64>
          %52 = arith.muli %51, %c8 : index
          %53 = arith.addi %50, %c-8 : index
          %54 = arith.maxsi %53, %c0 : index
          %55 = arith.cmpi sge, %52, %c16777216 : index
          %56 = arith.select %55, %54, %c0 : index
          %57 = vector.broadcast %0 : index to vector<8xindex>
          %58 = scf.for %arg13 = %arg10 to %47 step %c8 iter_args(%arg14 = %cst_1) -> (vector<8xf64>) {
            %59 = arith.addi %arg13, %c64 : index
            %60 = arith.cmpi ult, %59, %56 : index
            scf.if %60 {
              %61 = memref.reinterpret_cast %49#0 to offset: [0], sizes: [%50], strides: [1] : memref<i32> to memref<?xi32, strided<[1]>>
              scf.for %arg15 = %c0 to %c8 step %c1 {
                %62 = arith.addi %59, %arg15 : index
                %63 = memref.load %61[%62] : memref<?xi32, strided<[1]>>
                %64 = arith.index_cast %63 : i32 to index
                vecir.prefetch distant %3[%64] : memref<?xf64>
              } {vecir.brief, vecir.final}
            } {vecir.cold}
            %65 = arith.addi %arg13, %c512 : index
            vecir.prefetch %arg5[%65] : memref<?xi32>
            %66 = arith.addi %arg13, %c256 : index
            vecir.prefetch %arg6[%66] : memref<?xf64>
            %67 = vector.load %arg5[%arg13] : memref<?xi32>, vector<8xi32>
            %68 = arith.index_cast %67 : vector<8xi32> to vector<8xindex>
            %69 = arith.cmpi uge, %68, %57 : vector<8xindex>
            %70 = vector.reduction <or>, %69 : vector<8xi1> into i1
            %71 = scf.if %70 -> (vector<8xindex>) {
              %72 = arith.addi %68, %57 : vector<8xindex>
              %73 = arith.cmpi slt, %68, %cst_3 : vector<8xindex>
              %74 = arith.select %73, %72, %68 : vector<8xi1>, vector<8xindex>
              %75 = arith.cmpi ult, %74, %57 : vector<8xindex>
              %76 = arith.xori %75, %cst_2 : vector<8xi1>
              %77 = vector.reduction <or>, %76 : vector<8xi1> into i1
              %78 = arith.xori %77, %true : i1
              vecir.guard %78 else %arg13, %arg14 : index, vector<8xf64>
              scf.yield %74 : vector<8xindex>
            } else {
              scf.yield %68 : vector<8xindex>
            } {vecir.cold}
            %79 = vector.load %arg6[%arg13] : memref<?xf64>, vector<8xf64>
            %80 = arith.addf %arg14, %79 : vector<8xf64>
            vecir.each_lane %cst_2 with %71 {
            ^bb0(%arg16: index, %arg17: index):
              %81 = arith.addi %arg13, %arg16 : index
              %82 = memref.load %arg6[%81] : memref<?xf64>
              %83 = memref.load %3[%arg17] : memref<?xf64>
              %84 = arith.addf %83, %82 : f64
              memref.store %84, %3[%arg17] : memref<?xf64>
              vecir.yield
            } : (vector<8xi1>, vector<8xindex>) -> ()
            scf.yield %80 : vector<8xf64>
          } {vecir.final, vecir.one_pass}
          vecir.yield %47, %58 : index, vector<8xf64>
        } : () -> (index, vector<8xf64>)
        %85 = arith.cmpi ne, %48#0, %47 : index
        %86 = vector.reduction <add>, %48#1 fastmath<reassoc> : vector<8xf64> into f64
        %87 = arith.addf %arg12, %86 : f64
        %88 = arith.muli %arg11, %c2 : index
        %89 = arith.subi %48#0, %arg10 : index
        %90 = arith.minsi %88, %c4096 : index
        %91 = arith.subi %90, %89 : index
        %92 = arith.maxsi %91, %c8 : index
        %93 = arith.subi %30, %48#0 : index
        %94 = arith.minui %92, %93 : index
        %95 = arith.addi %48#0, %94 : index
        %96 = arith.select %85, %95, %30 : index
        scf.yield %48#0, %96, %92, %87 : index, index, index, f64
      } else {
        scf.yield %arg10, %30, %c0, %arg12 : index, index, index, f64
      }
      %97 = scf.for %arg18 = %38#0 to %38#1 step %c1 iter_args(%arg19 = %38#3) -> (f64) {
        %98 = memref.load %arg5[%arg18] : memref<?xi32>
        %99 = vecir.index check wrap %98 in %0 axis 0 : i32, index to index
        %100 = memref.load %3[%99] : memref<?xf64>
        %101 = memref.load %arg6[%arg18] : memref<?xf64>
        %102 = arith.addf %100, %101 : f64
        memref.store %102, %3[%99] : memref<?xf64>
        %103 = memref.load %arg6[%arg18] : memref<?xf64>
        %104 = arith.addf %arg19, %103 : f64
        scf.yield %104 : f64
      } {vecir.fallback, vecir.final, vecir.reorder}
      %105 = arith.cmpi slt, %38#1, %30 : index
      scf.condition(%105) %38#1, %38#2, %97 : index, index, f64
    } do {
    ^bb0(%arg20: index, %arg21: index, %arg22: f64):
      scf.yield %arg20, %arg21, %arg22 : index, index, f64
    } attributes {vecir.final, vecir.resumes}
    memref.store %32#2, %arg7[%arg0] : memref<?xf64>
    return
  }
}
