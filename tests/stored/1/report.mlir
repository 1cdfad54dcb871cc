module {
  func.func @report(%arg0: memref<?xi32> {vecir.name = "idx"}, %arg1: memref<?xf64> {vecir.name = "x"}) -> memref<?xi64> {
    %c0 = arith.constant 0 : index
    %false = arith.constant false
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c0_i64 = arith.constant 0 : i64
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c2147483647 = arith.constant 2147483647 : index
    %c216012 = arith.constant 216012 : index
    %c12 = arith.constant 12 : index
    %c63 = arith.constant 63 : index
    %c-1 = arith.constant -1 : index
    %cst = arith.constant dense<0> : vector<4xi64>
    %cst_0 = arith.constant dense<0> : vector<8xi64>
    %0 = memref.dim %arg0, %c0 : memref<?xi32>
    %1 = memref.dim %arg1, %c0 : memref<?xf64>
    %2 = arith.index_cast %0 : index to i64
    %3 = arith.index_cast %1 : index to i64
    %4 = arith.cmpi ne, %2, %3 : i64
    scf.if %4 {
      vecir.check %false, "ValueError", "the lengths differ" verbatim : i1
    }
    %5 = arith.cmpi sge, %1, %c0 : index
    vecir.check %5, "ValueError", "negative dimensions are not allowed" : i1
    %6 = memref.alloc(%1) : memref<?xi64>
    %7 = vecir.threads_for %c216012
    %8 = arith.minsi %7, %c2 : index
    %9 = arith.maxsi %1, %c0 : index
    %10 = arith.minsi %9, %c2147483647 : index
    %11 = arith.muli %10, %c12 : index
    %12 = arith.maxsi %11, %c1 : index
    %13 = arith.divui %c216012, %12 : index
    %14 = arith.addi %13, %c1 : index
    %15 = arith.minsi %8, %14 : index
    %16 = arith.ori %1, %c63 : index
    %17 = arith.addi %16, %c1 : index
    %18 = arith.addi %15, %c-1 : index
    %19 = arith.muli %18, %17 : index
    %20 = memref.alloc(%19) : memref<?xi64>
    vecir.launch %15 x @report.task0(%6, %20, %15, %arg0, %arg1 : memref<?xi64>, memref<?xi64>, index, memref<?xi32>, memref<?xf64>)
    %21:4 = memref.extract_strided_metadata %20 : memref<?xi64> -> memref<i64>, index, index, index
    %22 = arith.cmpi slt, %c0, %9 : index
    %23 = arith.remui %9, %c4 : index
    %24 = arith.subi %9, %23 : index
    %25 = arith.cmpi ne, %23, %c0 : index
    %26 = vector.create_mask %23 : vector<4xi1>
    scf.for %arg2 = %c0 to %15 step %c1 {
      %27 = arith.cmpi ne, %arg2, %c0 : index
      scf.if %27 {
        %28 = arith.addi %arg2, %c-1 : index
        %29 = arith.muli %28, %17 : index
        %30 = vecir.advance %21#0 by %29 : memref<i64>
        %31 = memref.reinterpret_cast %30 to offset: [0], sizes: [%1], strides: [1] : memref<i64> to memref<?xi64, strided<[1]>>
        %32 = memref.cast %31 : memref<?xi64, strided<[1]>> to memref<?xi64>
        scf.if %22 {
          scf.for %arg3 = %c0 to %24 step %c4 {
            %33 = vector.load %6[%arg3] : memref<?xi64>, vector<4xi64>
            %34 = vector.load %32[%arg3] : memref<?xi64>, vector<4xi64>
            %35 = arith.addi %33, %34 : vector<4xi64>
            vector.store %35, %6[%arg3] : memref<?xi64>, vector<4xi64>
          }
          scf.if %25 {
            %36 = vector.maskedload %6[%24], %26, %cst : memref<?xi64>, vector<4xi1>, vector<4xi64> into vector<4xi64>
            %37 = vector.maskedload %32[%24], %26, %cst : memref<?xi64>, vector<4xi1>, vector<4xi64> into vector<4xi64>
            %38 = arith.addi %36, %37 : vector<4xi64>
            vector.maskedstore %6[%24], %26, %38 : memref<?xi64>, vector<4xi1>, vector<4xi64>
          }
        }
        scf.for %arg4 = %9 to %1 step %c1 {
          %39 = memref.load %6[%arg4] : memref<?xi64>
          %40 = memref.load %32[%arg4] : memref<?xi64>
          %41 = arith.addi %39, %40 : i64
          memref.store %41, %6[%arg4] : memref<?xi64>
        } {vecir.independent}
      }
    }
    memref.dealloc %20 : memref<?xi64>
    %42 = scf.if %22 -> (i64) {
      %43 = arith.remui %9, %c8 : index
      %44 = arith.subi %9, %43 : index
      %45 = scf.for %arg5 = %c0 to %44 step %c8 iter_args(%arg6 = %cst_0) -> (vector<8xi64>) {
        %46 = vector.load %6[%arg5] : memref<?xi64>, vector<8xi64>
        %47 = arith.addi %arg6, %46 : vector<8xi64>
        scf.yield %47 : vector<8xi64>
      }
      %48 = arith.cmpi ne, %43, %c0 : index
      %49 = scf.if %48 -> (vector<8xi64>) {
        %50 = vector.create_mask %43 : vector<8xi1>
        %51 = vector.maskedload %6[%44], %50, %cst_0 : memref<?xi64>, vector<8xi1>, vector<8xi64> into vector<8xi64>
        %52 = arith.addi %45, %51 : vector<8xi64>
        %53 = arith.select %50, %52, %45 : vector<8xi1>, vector<8xi64>
        scf.yield %53 : vector<8xi64>
      } else {
        scf.yield %45 : vector<8xi64>
      } {vecir.cold}
      %54 = vector.reduction <add>, %49 : vector<8xi64> into i64
      scf.yield %54 : i64
    } else {
      scf.yield %c0_i64 : i64
    }
    %55 = scf.for %arg7 = %9 to %1 step %c1 iter_args(%arg8 = %42) -> (i64) {
      %56 = memref.load %6[%arg7] : memref<?xi64>
      %57 = arith.addi %arg8, %56 : i64
      scf.yield %57 : i64
    } {vecir.independent}
    vecir.print "steps {l}\0A"(%55 : i64)
    return %6 : memref<?xi64>
  }
  func.func private @report.task0(%arg0: index, %arg1: memref<?xi64> {vecir.name = "an array"}, %arg2: memref<?xi64> {vecir.name = "an array"}, %arg3: index, %arg4: memref<?xi32> {vecir.name = "idx"}, %arg5: memref<?xf64> {vecir.name = "x"}) {
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %c9223372036854775807 = arith.constant 9223372036854775807 : index
    %c0_i64 = arith.constant 0 : i64
    %c1_i64 = arith.constant 1 : i64
    %c63 = arith.constant 63 : index
    %c-1 = arith.constant -1 : index
    %c64 = arith.constant 64 : index
    %cst = arith.constant dense<0> : vector<64xi64>
    %c32 = arith.constant 32 : index
    %cst_0 = arith.constant dense<[0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62]> : vector<32xi32>
    %cst_1 = arith.constant dense<true> : vector<32xi1>
    %cst_2 = arith.constant dense<0> : vector<32xi32>
    %cst_3 = arith.constant dense<0> : vector<32xi64>
    %cst_4 = arith.constant dense<1> : vector<32xi64>
    %0 = memref.dim %arg4, %c0 : memref<?xi32>
    %1 = memref.dim %arg5, %c0 : memref<?xf64>
    %2 = arith.cmpi eq, %arg0, %c0 : index
    %3 = scf.if %2 -> (memref<?xi64>) {
      scf.yield %arg1 : memref<?xi64>
    } else {
      %4 = arith.ori %1, %c63 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.addi %arg0, %c-1 : index
      %7 = arith.muli %6, %5 : index
      %8:4 = memref.extract_strided_metadata %arg2 : memref<?xi64> -> memref<i64>, index, index, index
      %9 = vecir.advance %8#0 by %7 : memref<i64>
      %10 = memref.reinterpret_cast %9 to offset: [0], sizes: [%1], strides: [1] : memref<i64> to memref<?xi64, strided<[1]>>
      %11 = memref.cast %10 : memref<?xi64, strided<[1]>> to memref<?xi64>
      %12 = memref.dim %11, %c0 : memref<?xi64>
      %13 = arith.maxsi %12, %c0 : index
      %14 = arith.cmpi slt, %c0, %13 : index
      scf.if %14 {
        %15 = arith.remui %13, %c64 : index
        %16 = arith.subi %13, %15 : index
        scf.for %arg6 = %c0 to %16 step %c64 {
          vector.store %cst, %11[%arg6] : memref<?xi64>, vector<64xi64>
        }
        %17 = arith.cmpi ne, %15, %c0 : index
        scf.if %17 {
          %18 = vector.create_mask %15 : vector<64xi1>
          vector.maskedstore %11[%16], %18, %cst : memref<?xi64>, vector<64xi1>, vector<64xi64>
        } {vecir.cold}
      }
      scf.for %arg7 = %13 to %12 step %c1 {
        memref.store %c0_i64, %11[%arg7] : memref<?xi64>
      } {vecir.independent}
      scf.yield %11 : memref<?xi64>
    } {vecir.private}
    %19 = arith.divui %c2, %arg3 : index
    %20 = arith.muli %arg0, %19 : index
    %21 = arith.remui %c2, %arg3 : index
    %22 = arith.minsi %arg0, %21 : index
    %23 = arith.addi %20, %22 : index
    %24 = arith.addi %arg0, %c1 : index
    %25 = arith.muli %24, %19 : index
    %26 = arith.minsi %24, %21 : index
    %27 = arith.addi %25, %26 : index
    %28 = vecir.disjoint %arg4, %3 : memref<?xi32>, memref<?xi64>
    %29 = vecir.small %arg4 : memref<?xi32>
    %30 = arith.andi %28, %29 : i1
    %31 = vecir.small %3 : memref<?xi64>
    %32 = arith.andi %30, %31 : i1
    scf.for %arg8 = %23 to %27 step %c1 {
      %33 = arith.maxsi %1, %arg8 : index
      %34 = arith.subi %33, %arg8 : index
      %35 = arith.ceildivui %34, %c2 : index
      %36 = arith.minui %35, %c9223372036854775807 : index
      %37 = arith.maxsi %36, %c0 : index
      %38 = arith.addi %37, %c-1 : index
      %39 = arith.muli %38, %c2 : index
      %40 = arith.addi %arg8, %39 : index
      %41 = arith.cmpi slt, %40, %c0 : index
      %42 = arith.select %41, %0, %c0 : index
      %43 = arith.addi %arg8, %42 : index
      %44 = arith.subi %0, %43 : index
      %45 = arith.maxsi %44, %c0 : index
      %46 = arith.ceildivui %45, %c2 : index
      %47 = arith.minsi %37, %46 : index
      %48 = arith.subi %c0, %43 : index
      %49 = arith.maxsi %48, %c0 : index
      %50 = arith.ceildivui %49, %c2 : index
      %51 = arith.maxsi %50, %c0 : index
      %52 = arith.select %41, %1, %c0 : index
      %53 = arith.addi %arg8, %52 : index
      %54 = arith.subi %1, %53 : index
      %55 = arith.maxsi %54, %c0 : index
      %56 = arith.ceildivui %55, %c2 : index
      %57 = arith.minsi %47, %56 : index
      %58 = arith.subi %c0, %53 : index
      %59 = arith.maxsi %58, %c0 : index
      %60 = arith.ceildivui %59, %c2 : index
      %61 = arith.maxsi %51, %60 : index
      %62 = arith.minsi %61, %37 : index
      %63 = arith.select %32, %57, %c0 : index
      %64 = arith.maxsi %62, %63 : index
      scf.for %arg9 = %c0 to %62 step %c1 {
        %65 = arith.muli %arg9, %c2 : index
        %66 = arith.addi %arg8, %65 : index
        %67 = arith.index_cast %66 : index to i64
        %68 = vecir.index check wrap %67 in %0 axis 0 : i64, index to index
        %69 = memref.load %arg4[%68] : memref<?xi32>
        %70 = arith.extsi %69 : i32 to i64
        %71 = math.absi %70 : i64
        %72 = scf.while (%arg10 = %71) : (i64) -> i64 {
          %73 = arith.cmpi sgt, %arg10, %c0_i64 : i64
          scf.condition(%73) %arg10 : i64
        } do {
        ^bb0(%arg11: i64):
          %74 = arith.shrsi %arg11, %c1_i64 : i64
          %75 = vecir.index check wrap %67 in %1 axis 0 : i64, index to index
          %76 = memref.load %3[%75] : memref<?xi64>
          %77 = arith.addi %76, %c1_i64 : i64
          memref.store %77, %3[%75] : memref<?xi64>
          scf.yield %74 : i64
        }
      }
      %78 = arith.cmpi slt, %62, %64 : index
      scf.if %78 {
        %79 = arith.subi %64, %62 : index
        %80 = arith.remui %79, %c32 : index
        %81 = arith.subi %64, %80 : index
        scf.for %arg12 = %62 to %81 step %c32 {
          %82 = arith.muli %arg12, %c2 : index
          %83 = arith.addi %82, %43 : index
          %84 = arith.index_cast %83 : index to i32
          %85 = vector.broadcast %84 : i32 to vector<32xi32>
          %86 = arith.addi %85, %cst_0 : vector<32xi32>
          %87 = vector.gather %arg4[%c0] [%86], %cst_1, %cst_2 {vecir.small} : memref<?xi32>, vector<32xi32>, vector<32xi1>, vector<32xi32> into vector<32xi32>
          %88 = arith.extsi %87 : vector<32xi32> to vector<32xi64>
          %89 = math.absi %88 : vector<32xi64>
          %90 = arith.addi %82, %53 : index
          %91 = arith.index_cast %90 : index to i32
          %92 = vector.broadcast %91 : i32 to vector<32xi32>
          %93 = arith.addi %92, %cst_0 : vector<32xi32>
          %94:2 = scf.while (%arg13 = %cst_1, %arg14 = %cst_3, %arg15 = %89) : (vector<32xi1>, vector<32xi64>, vector<32xi64>) -> (vector<32xi1>, vector<32xi64>) {
            %95 = arith.cmpi sgt, %arg15, %cst_3 : vector<32xi64>
            %96 = arith.andi %arg13, %95 : vector<32xi1>
            %97 = vector.reduction <or>, %96 : vector<32xi1> into i1
            scf.condition(%97) %96, %arg15 : vector<32xi1>, vector<32xi64>
          } do {
          ^bb0(%arg16: vector<32xi1>, %arg17: vector<32xi64>):
            %98 = arith.shrsi %arg17, %cst_4 : vector<32xi64>
            %99 = vector.gather %3[%c0] [%93], %cst_1, %cst_3 {vecir.small} : memref<?xi64>, vector<32xi32>, vector<32xi1>, vector<32xi64> into vector<32xi64>
            %100 = arith.addi %99, %cst_4 : vector<32xi64>
            vector.scatter %3[%c0] [%93], %arg16, %100 {vecir.small} : memref<?xi64>, vector<32xi32>, vector<32xi1>, vector<32xi64>
            scf.yield %arg16, %arg17, %98 : vector<32xi1>, vector<32xi64>, vector<32xi64>
          }
        }
        %101 = arith.cmpi ne, %80, %c0 : index
        scf.if %101 {
          %102 = vector.create_mask %80 : vector<32xi1>
          %103 = arith.muli %81, %c2 : index
          %104 = arith.addi %103, %43 : index
          %105 = arith.index_cast %104 : index to i32
          %106 = vector.broadcast %105 : i32 to vector<32xi32>
          %107 = arith.addi %106, %cst_0 : vector<32xi32>
          %108 = vector.gather %arg4[%c0] [%107], %102, %cst_2 {vecir.small} : memref<?xi32>, vector<32xi32>, vector<32xi1>, vector<32xi32> into vector<32xi32>
          %109 = arith.extsi %108 : vector<32xi32> to vector<32xi64>
          %110 = math.absi %109 : vector<32xi64>
          %111 = arith.addi %103, %53 : index
          %112 = arith.index_cast %111 : index to i32
          %113 = vector.broadcast %112 : i32 to vector<32xi32>
          %114 = arith.addi %113, %cst_0 : vector<32xi32>
          %115:2 = scf.while (%arg18 = %102, %arg19 = %cst_3, %arg20 = %110) : (vector<32xi1>, vector<32xi64>, vector<32xi64>) -> (vector<32xi1>, vector<32xi64>) {
            %116 = arith.cmpi sgt, %arg20, %cst_3 : vector<32xi64>
            %117 = arith.andi %arg18, %116 : vector<32xi1>
            %118 = vector.reduction <or>, %117 : vector<32xi1> into i1
            scf.condition(%118) %117, %arg20 : vector<32xi1>, vector<32xi64>
          } do {
          ^bb0(%arg21: vector<32xi1>, %arg22: vector<32xi64>):
            %119 = arith.shrsi %arg22, %cst_4 : vector<32xi64>
            %120 = vector.gather %3[%c0] [%114], %arg21, %cst_3 {vecir.small} : memref<?xi64>, vector<32xi32>, vector<32xi1>, vector<32xi64> into vector<32xi64>
            %121 = arith.addi %120, %cst_4 : vector<32xi64>
            vector.scatter %3[%c0] [%114], %arg21, %121 {vecir.small} : memref<?xi64>, vector<32xi32>, vector<32xi1>, vector<32xi64>
            scf.yield %arg21, %arg22, %119 : vector<32xi1>, vector<32xi64>, vector<32xi64>
          }
        }
      }
      scf.for %arg23 = %64 to %36 step %c1 {
        %122 = arith.muli %arg23, %c2 : index
        %123 = arith.addi %arg8, %122 : index
        %124 = arith.index_cast %123 : index to i64
        %125 = vecir.index check wrap %124 in %0 axis 0 : i64, index to index
        %126 = memref.load %arg4[%125] : memref<?xi32>
        %127 = arith.extsi %126 : i32 to i64
        %128 = math.absi %127 : i64
        %129 = scf.while (%arg24 = %128) : (i64) -> i64 {
          %130 = arith.cmpi sgt, %arg24, %c0_i64 : i64
          scf.condition(%130) %arg24 : i64
        } do {
        ^bb0(%arg25: i64):
          %131 = arith.shrsi %arg25, %c1_i64 : i64
          %132 = vecir.index check wrap %124 in %1 axis 0 : i64, index to index
          %133 = memref.load %3[%132] : memref<?xi64>
          %134 = arith.addi %133, %c1_i64 : i64
          memref.store %134, %3[%132] : memref<?xi64>
          scf.yield %131 : i64
        }
      }
    }
    return
  }
}
