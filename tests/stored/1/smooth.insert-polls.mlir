module {
  func.func @smooth(%arg0: memref<?x?xf64, strided<[?, ?]>> {vecir.name = "image"}, %arg1: memref<?x?xf64, strided<[?, ?]>> {vecir.name = "out"}) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 2.000000e+00 : f64
    %cst_0 = arith.constant 1.000000e+00 : f64
    %c4 = arith.constant 4 : index
    %cst_1 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    %cst_2 = arith.constant dense<0.000000e+00> : vector<4xf64>
    %cst_3 = arith.constant dense<2.000000e+00> : vector<4xf64>
    %c10 = arith.constant 10 : index
    %c2147483647 = arith.constant 2147483647 : index
    %c3 = arith.constant 3 : index
    %c-1 = arith.constant -1 : index
    %true = arith.constant true
    %c32_i64 = arith.constant 32 : i64
    %cst_4 = arith.constant dense<0> : vector<4xi32>
    %0 = memref.alloca() {vecir.scratch} : memref<4xf64>
    %1 = memref.alloca() {vecir.scratch} : memref<4xi32>
    %2 = memref.dim %arg0, %c0 : memref<?x?xf64, strided<[?, ?]>>
    %3 = memref.dim %arg0, %c1 : memref<?x?xf64, strided<[?, ?]>>
    %4 = memref.dim %arg1, %c0 : memref<?x?xf64, strided<[?, ?]>>
    %5 = memref.dim %arg1, %c1 : memref<?x?xf64, strided<[?, ?]>>
    %6 = vecir.mark
    %7 = arith.cmpi sge, %3, %c0 : index
    %8:6 = memref.extract_strided_metadata %arg0 : memref<?x?xf64, strided<[?, ?]>> -> memref<f64>, index, index, index, index, index
    %9 = arith.addi %2, %c-1 : index
    %10 = arith.minsi %8#4, %c0 : index
    %11 = arith.muli %9, %10 : index
    %12 = arith.subi %8#4, %10 : index
    %13 = arith.muli %9, %12 : index
    %14 = arith.addi %3, %c-1 : index
    %15 = arith.minsi %8#5, %c0 : index
    %16 = arith.muli %14, %15 : index
    %17 = arith.addi %11, %16 : index
    %18 = arith.subi %8#5, %15 : index
    %19 = arith.muli %14, %18 : index
    %20 = arith.addi %13, %19 : index
    %21 = arith.subi %20, %17 : index
    %22 = arith.maxsi %21, %2 : index
    %23 = arith.maxsi %22, %3 : index
    %24 = arith.cmpi slt, %23, %c2147483647 : index
    %25 = arith.minsi %3, %5 : index
    %26:6 = memref.extract_strided_metadata %arg1 : memref<?x?xf64, strided<[?, ?]>> -> memref<f64>, index, index, index, index, index
    %27 = math.absi %26#4 : index
    %28 = math.absi %26#5 : index
    %29 = arith.addi %5, %c-1 : index
    %30 = arith.muli %28, %29 : index
    %31 = arith.cmpi sle, %28, %27 : index
    %32 = arith.select %31, %30, %c0 : index
    %33 = arith.cmpi sgt, %27, %32 : index
    %34 = arith.cmpi sle, %4, %c1 : index
    %35 = arith.ori %33, %34 : i1
    %36 = arith.addi %4, %c-1 : index
    %37 = arith.muli %27, %36 : index
    %38 = arith.cmpi sle, %27, %28 : index
    %39 = arith.select %38, %37, %c0 : index
    %40 = arith.cmpi sgt, %28, %39 : index
    %41 = arith.cmpi sle, %5, %c1 : index
    %42 = arith.ori %40, %41 : i1
    %43 = arith.andi %35, %42 : i1
    %44 = arith.minsi %26#4, %c0 : index
    %45 = arith.muli %36, %44 : index
    %46 = arith.subi %26#4, %44 : index
    %47 = arith.muli %36, %46 : index
    %48 = arith.minsi %26#5, %c0 : index
    %49 = arith.muli %29, %48 : index
    %50 = arith.addi %45, %49 : index
    %51 = arith.subi %26#5, %48 : index
    %52 = arith.muli %29, %51 : index
    %53 = arith.addi %47, %52 : index
    %54 = arith.subi %53, %50 : index
    %55 = arith.maxsi %54, %4 : index
    %56 = arith.maxsi %55, %5 : index
    %57 = arith.cmpi slt, %56, %c2147483647 : index
    %58 = arith.subi %c0, %17 : index
    %59 = arith.index_cast %8#5 : index to i32
    %60 = vector.broadcast %59 : i32 to vector<4xi32>
    %61 = arith.addi %21, %c1 : index
    %62 = arith.cmpi eq, %2, %c0 : index
    %63 = arith.select %62, %2, %61 : index
    %64 = arith.cmpi eq, %3, %c0 : index
    %65 = arith.select %64, %3, %63 : index
    %66 = memref.reinterpret_cast %8#0 to offset: [%17], sizes: [%65], strides: [1] : memref<f64> to memref<?xf64, strided<[1], offset: ?>>
    %67 = arith.subi %c0, %50 : index
    %68 = arith.index_cast %26#5 : index to i32
    %69 = vector.broadcast %68 : i32 to vector<4xi32>
    %70 = arith.addi %54, %c1 : index
    %71 = arith.cmpi eq, %4, %c0 : index
    %72 = arith.select %71, %4, %70 : index
    %73 = arith.cmpi eq, %5, %c0 : index
    %74 = arith.select %73, %5, %72 : index
    %75 = memref.reinterpret_cast %26#0 to offset: [%50], sizes: [%74], strides: [1] : memref<f64> to memref<?xf64, strided<[1], offset: ?>>
    scf.for %arg2 = %c0 to %2 step %c1 {
      vecir.check %7, "ValueError", "negative dimensions are not allowed" : i1
      %76 = memref.alloc(%3) : memref<?xf64>
      %77 = arith.cmpi slt, %arg2, %c0 : index
      %78 = arith.select %77, %2, %c0 : index
      %79 = arith.addi %arg2, %78 : index
      %80 = arith.cmpi ult, %79, %2 : index
      %81 = arith.andi %80, %24 : i1
      %82 = arith.select %81, %3, %c0 : index
      %83 = arith.maxsi %82, %c0 : index
      %84 = arith.cmpi slt, %c0, %83 : index
      scf.if %84 {
        %85 = arith.remui %83, %c4 : index
        %86 = arith.subi %83, %85 : index
        %87 = arith.muli %79, %8#4 : index
        %88 = arith.addi %58, %87 : index
        %89 = arith.index_cast %88 : index to i32
        %90 = vector.broadcast %89 : i32 to vector<4xi32>
        scf.for %arg3 = %c0 to %86 step %c4 {
          %91 = arith.index_cast %arg3 : index to i32
          %92 = vector.broadcast %91 : i32 to vector<4xi32>
          %93 = arith.addi %92, %cst_1 : vector<4xi32>
          %94 = arith.muli %93, %60 : vector<4xi32>
          %95 = arith.addi %90, %94 : vector<4xi32>
          %96 = vector.bitcast %95 : vector<4xi32> to vector<2xi64>
          %97 = vector.extract %96[0] : i64 from vector<2xi64>
          %98 = llvm.freeze %97 : i64
          %99 = arith.trunci %98 : i64 to i32
          %100 = arith.shrui %98, %c32_i64 : i64
          %101 = arith.trunci %100 : i64 to i32
          %102 = vector.extract %96[1] : i64 from vector<2xi64>
          %103 = llvm.freeze %102 : i64
          %104 = arith.trunci %103 : i64 to i32
          %105 = arith.shrui %103, %c32_i64 : i64
          %106 = arith.trunci %105 : i64 to i32
          %107 = arith.index_castui %99 : i32 to index
          %108 = memref.load %66[%107] : memref<?xf64, strided<[1], offset: ?>>
          %109 = arith.index_castui %101 : i32 to index
          %110 = memref.load %66[%109] : memref<?xf64, strided<[1], offset: ?>>
          %111 = arith.index_castui %104 : i32 to index
          %112 = memref.load %66[%111] : memref<?xf64, strided<[1], offset: ?>>
          %113 = arith.index_castui %106 : i32 to index
          %114 = memref.load %66[%113] : memref<?xf64, strided<[1], offset: ?>>
          %115 = vector.from_elements %108, %110, %112, %114 : vector<4xf64>
          %116 = arith.mulf %cst_3, %115 : vector<4xf64>
          vector.store %116, %76[%arg3] : memref<?xf64>, vector<4xf64>
        }
        %117 = arith.cmpi ne, %85, %c0 : index
        scf.if %117 {
          %118 = vector.create_mask %85 : vector<4xi1>
          %119 = arith.index_cast %86 : index to i32
          %120 = vector.broadcast %119 : i32 to vector<4xi32>
          %121 = arith.addi %120, %cst_1 : vector<4xi32>
          %122 = arith.muli %121, %60 : vector<4xi32>
          %123 = arith.addi %90, %122 : vector<4xi32>
          %124 = vector.reduction <or>, %118 : vector<4xi1> into i1
          %125 = scf.if %124 -> (vector<4xf64>) {
            %126 = arith.select %118, %123, %cst_4 : vector<4xi1>, vector<4xi32>
            %127 = vector.bitcast %126 : vector<4xi32> to vector<2xi64>
            %128 = vector.extract %127[0] : i64 from vector<2xi64>
            %129 = llvm.freeze %128 : i64
            %130 = arith.trunci %129 : i64 to i32
            %131 = arith.shrui %129, %c32_i64 : i64
            %132 = arith.trunci %131 : i64 to i32
            %133 = vector.extract %127[1] : i64 from vector<2xi64>
            %134 = llvm.freeze %133 : i64
            %135 = arith.trunci %134 : i64 to i32
            %136 = arith.shrui %134, %c32_i64 : i64
            %137 = arith.trunci %136 : i64 to i32
            %138 = arith.index_castui %130 : i32 to index
            %139 = memref.load %66[%138] : memref<?xf64, strided<[1], offset: ?>>
            %140 = arith.index_castui %132 : i32 to index
            %141 = memref.load %66[%140] : memref<?xf64, strided<[1], offset: ?>>
            %142 = arith.index_castui %135 : i32 to index
            %143 = memref.load %66[%142] : memref<?xf64, strided<[1], offset: ?>>
            %144 = arith.index_castui %137 : i32 to index
            %145 = memref.load %66[%144] : memref<?xf64, strided<[1], offset: ?>>
            %146 = vector.from_elements %139, %141, %143, %145 : vector<4xf64>
            %147 = arith.select %118, %146, %cst_2 : vector<4xi1>, vector<4xf64>
            scf.yield %147 : vector<4xf64>
          } else {
            scf.yield %cst_2 : vector<4xf64>
          }
          %148 = arith.mulf %cst_3, %125 : vector<4xf64>
          vector.maskedstore %76[%86], %118, %148 : memref<?xf64>, vector<4xi1>, vector<4xf64>
        }
      }
      %149 = arith.cmpi uge, %arg2, %2 : index
      scf.for %arg4 = %83 to %3 step %c1 {
        %150 = scf.if %149 -> (index) {
          %151 = arith.addi %arg2, %2 : index
          %152 = arith.select %77, %151, %arg2 : index
          %153 = arith.cmpi uge, %152, %2 : index
          %154 = arith.xori %153, %true : i1
          vecir.check %154, "IndexError", "index {} is out of bounds for axis 0 with size {}"(%arg2, %2 : index, index) : i1
          scf.yield %152 : index
        } else {
          scf.yield %arg2 : index
        } {vecir.cold}
        %155 = arith.cmpi uge, %arg4, %3 : index
        %156 = scf.if %155 -> (index) {
          %157 = arith.cmpi slt, %arg4, %c0 : index
          %158 = arith.addi %arg4, %3 : index
          %159 = arith.select %157, %158, %arg4 : index
          %160 = arith.cmpi uge, %159, %3 : index
          %161 = arith.xori %160, %true : i1
          vecir.check %161, "IndexError", "index {} is out of bounds for axis 1 with size {}"(%arg4, %3 : index, index) : i1
          scf.yield %159 : index
        } else {
          scf.yield %arg4 : index
        } {vecir.cold}
        %162 = memref.load %arg0[%150, %156] : memref<?x?xf64, strided<[?, ?]>>
        %163 = arith.mulf %cst, %162 : f64
        %164 = scf.if %155 -> (index) {
          %165 = arith.cmpi slt, %arg4, %c0 : index
          %166 = arith.addi %arg4, %3 : index
          %167 = arith.select %165, %166, %arg4 : index
          %168 = arith.cmpi uge, %167, %3 : index
          %169 = arith.xori %168, %true : i1
          vecir.check %169, "IndexError", "index {} is out of bounds for axis 0 with size {}"(%arg4, %3 : index, index) : i1
          scf.yield %167 : index
        } else {
          scf.yield %arg4 : index
        } {vecir.cold}
        memref.store %163, %76[%164] : memref<?xf64>
        vecir.poll
      }
      %170 = arith.select %77, %4, %c0 : index
      %171 = arith.addi %arg2, %170 : index
      %172 = arith.cmpi ult, %171, %4 : index
      %173 = arith.andi %172, %43 : i1
      %174 = arith.andi %173, %57 : i1
      %175 = arith.select %174, %25, %c0 : index
      %176 = arith.maxsi %175, %c0 : index
      %177 = arith.cmpi slt, %c0, %176 : index
      scf.if %177 {
        %178 = arith.remui %176, %c4 : index
        %179 = arith.subi %176, %178 : index
        %180 = arith.muli %171, %26#4 : index
        %181 = arith.addi %67, %180 : index
        %182 = arith.index_cast %181 : index to i32
        %183 = vector.broadcast %182 : i32 to vector<4xi32>
        scf.for %arg5 = %c0 to %179 step %c4 {
          %184 = vector.load %76[%arg5] : memref<?xf64>, vector<4xf64>
          %185 = arith.index_cast %arg5 : index to i32
          %186 = vector.broadcast %185 : i32 to vector<4xi32>
          %187 = arith.addi %186, %cst_1 : vector<4xi32>
          %188 = arith.muli %187, %69 : vector<4xi32>
          %189 = arith.addi %183, %188 : vector<4xi32>
          %190 = vector.bitcast %189 : vector<4xi32> to vector<2xi64>
          %191 = vector.extract %190[0] : i64 from vector<2xi64>
          %192 = llvm.freeze %191 : i64
          %193 = arith.trunci %192 : i64 to i32
          %194 = arith.shrui %192, %c32_i64 : i64
          %195 = arith.trunci %194 : i64 to i32
          %196 = vector.extract %190[1] : i64 from vector<2xi64>
          %197 = llvm.freeze %196 : i64
          %198 = arith.trunci %197 : i64 to i32
          %199 = arith.shrui %197, %c32_i64 : i64
          %200 = arith.trunci %199 : i64 to i32
          %201 = vector.extract %184[0] : f64 from vector<4xf64>
          %202 = vector.extract %184[1] : f64 from vector<4xf64>
          %203 = vector.extract %184[2] : f64 from vector<4xf64>
          %204 = vector.extract %184[3] : f64 from vector<4xf64>
          %205 = arith.index_castui %193 : i32 to index
          memref.store %201, %75[%205] : memref<?xf64, strided<[1], offset: ?>>
          %206 = arith.index_castui %195 : i32 to index
          memref.store %202, %75[%206] : memref<?xf64, strided<[1], offset: ?>>
          %207 = arith.index_castui %198 : i32 to index
          memref.store %203, %75[%207] : memref<?xf64, strided<[1], offset: ?>>
          %208 = arith.index_castui %200 : i32 to index
          memref.store %204, %75[%208] : memref<?xf64, strided<[1], offset: ?>>
        }
        %209 = arith.cmpi ne, %178, %c0 : index
        scf.if %209 {
          %210 = vector.create_mask %178 : vector<4xi1>
          %211 = vector.maskedload %76[%179], %210, %cst_2 : memref<?xf64>, vector<4xi1>, vector<4xf64> into vector<4xf64>
          %212 = arith.index_cast %179 : index to i32
          %213 = vector.broadcast %212 : i32 to vector<4xi32>
          %214 = arith.addi %213, %cst_1 : vector<4xi32>
          %215 = arith.muli %214, %69 : vector<4xi32>
          %216 = arith.addi %183, %215 : vector<4xi32>
          vector.store %216, %1[%c0] : memref<4xi32>, vector<4xi32>
          vector.store %211, %0[%c0] : memref<4xf64>, vector<4xf64>
          %217 = vector.bitcast %210 : vector<4xi1> to vector<1xi4>
          %218 = vector.extract %217[0] : i4 from vector<1xi4>
          %219 = arith.index_castui %218 : i4 to index
          %220 = scf.while (%arg6 = %219) : (index) -> index {
            %221 = arith.cmpi ne, %arg6, %c0 : index
            scf.condition(%221) %arg6 : index
          } do {
          ^bb0(%arg7: index):
            %222 = math.cttz %arg7 : index
            %223 = arith.addi %arg7, %c-1 : index
            %224 = arith.andi %arg7, %223 : index
            %225 = memref.load %1[%222] : memref<4xi32>
            %226 = memref.load %0[%222] : memref<4xf64>
            %227 = arith.index_castui %225 : i32 to index
            memref.store %226, %75[%227] : memref<?xf64, strided<[1], offset: ?>>
            scf.yield %224 : index
          } attributes {vecir.brief}
        }
      }
      %228 = arith.cmpi uge, %arg2, %4 : index
      scf.for %arg8 = %176 to %3 step %c1 {
        %229 = arith.cmpi uge, %arg8, %3 : index
        %230 = scf.if %229 -> (index) {
          %231 = arith.cmpi slt, %arg8, %c0 : index
          %232 = arith.addi %arg8, %3 : index
          %233 = arith.select %231, %232, %arg8 : index
          %234 = arith.cmpi uge, %233, %3 : index
          %235 = arith.xori %234, %true : i1
          vecir.check %235, "IndexError", "index {} is out of bounds for axis 0 with size {}"(%arg8, %3 : index, index) : i1
          scf.yield %233 : index
        } else {
          scf.yield %arg8 : index
        } {vecir.cold}
        %236 = memref.load %76[%230] : memref<?xf64>
        %237 = scf.if %228 -> (index) {
          %238 = arith.addi %arg2, %4 : index
          %239 = arith.select %77, %238, %arg2 : index
          %240 = arith.cmpi uge, %239, %4 : index
          %241 = arith.xori %240, %true : i1
          vecir.check %241, "IndexError", "index {} is out of bounds for axis 0 with size {}"(%arg2, %4 : index, index) : i1
          scf.yield %239 : index
        } else {
          scf.yield %arg2 : index
        } {vecir.cold}
        %242 = arith.cmpi uge, %arg8, %5 : index
        %243 = scf.if %242 -> (index) {
          %244 = arith.cmpi slt, %arg8, %c0 : index
          %245 = arith.addi %arg8, %5 : index
          %246 = arith.select %244, %245, %arg8 : index
          %247 = arith.cmpi uge, %246, %5 : index
          %248 = arith.xori %247, %true : i1
          vecir.check %248, "IndexError", "index {} is out of bounds for axis 1 with size {}"(%arg8, %5 : index, index) : i1
          scf.yield %246 : index
        } else {
          scf.yield %arg8 : index
        } {vecir.cold}
        memref.store %236, %arg1[%237, %243] : memref<?x?xf64, strided<[?, ?]>>
        vecir.poll
      }
      vecir.sweep %6
      vecir.poll
    }
    %249 = arith.select %43, %4, %c0 : index
    %250 = arith.maxsi %249, %c0 : index
    %251 = arith.cmpi slt, %c0, %250 : index
    scf.if %251 {
      %252 = arith.maxsi %5, %c0 : index
      %253 = arith.minsi %252, %c2147483647 : index
      %254 = arith.muli %253, %c10 : index
      %255 = arith.maxsi %254, %c0 : index
      %256 = arith.minsi %255, %c2147483647 : index
      %257 = arith.addi %256, %c3 : index
      %258 = arith.minsi %250, %c2147483647 : index
      %259 = arith.maxsi %257, %c0 : index
      %260 = arith.minsi %259, %c2147483647 : index
      %261 = arith.muli %260, %258 : index
      %262 = arith.maxsi %261, %c0 : index
      %263 = arith.minsi %262, %c2147483647 : index
      %264 = vecir.threads_for %263
      %265 = arith.minsi %264, %250 : index
      vecir.launch %265 x @smooth.task0(%250, %265, %arg1 : index, index, memref<?x?xf64, strided<[?, ?]>>)
    }
    scf.for %arg9 = %250 to %4 step %c1 {
      %266 = arith.cmpi uge, %arg9, %4 : index
      scf.for %arg10 = %c0 to %5 step %c1 {
        %267 = scf.if %266 -> (index) {
          %268 = arith.cmpi slt, %arg9, %c0 : index
          %269 = arith.addi %arg9, %4 : index
          %270 = arith.select %268, %269, %arg9 : index
          %271 = arith.cmpi uge, %270, %4 : index
          %272 = arith.xori %271, %true : i1
          vecir.check %272, "IndexError", "index {} is out of bounds for axis 0 with size {}"(%arg9, %4 : index, index) : i1
          scf.yield %270 : index
        } else {
          scf.yield %arg9 : index
        } {vecir.cold}
        %273 = arith.cmpi uge, %arg10, %5 : index
        %274 = scf.if %273 -> (index) {
          %275 = arith.cmpi slt, %arg10, %c0 : index
          %276 = arith.addi %arg10, %5 : index
          %277 = arith.select %275, %276, %arg10 : index
          %278 = arith.cmpi uge, %277, %5 : index
          %279 = arith.xori %278, %true : i1
          vecir.check %279, "IndexError", "index {} is out of bounds for axis 1 with size {}"(%arg10, %5 : index, index) : i1
          scf.yield %277 : index
        } else {
          scf.yield %arg10 : index
        } {vecir.cold}
        %280 = memref.load %arg1[%267, %274] : memref<?x?xf64, strided<[?, ?]>>
        %281 = arith.addf %280, %cst_0 : f64
        memref.store %281, %arg1[%267, %274] : memref<?x?xf64, strided<[?, ?]>>
        vecir.poll
      }
      vecir.poll
    }
    return
  }
  func.func private @smooth.task0(%arg0: index, %arg1: index, %arg2: index, %arg3: memref<?x?xf64, strided<[?, ?]>> {vecir.name = "out"}) {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %cst = arith.constant 1.000000e+00 : f64
    %true = arith.constant true
    %0 = memref.dim %arg3, %c1 : memref<?x?xf64, strided<[?, ?]>>
    %1 = arith.divui %arg1, %arg2 : index
    %2 = arith.muli %arg0, %1 : index
    %3 = arith.remui %arg1, %arg2 : index
    %4 = arith.minsi %arg0, %3 : index
    %5 = arith.addi %2, %4 : index
    %6 = arith.addi %arg0, %c1 : index
    %7 = arith.muli %6, %1 : index
    %8 = arith.minsi %6, %3 : index
    %9 = arith.addi %7, %8 : index
    scf.for %arg4 = %5 to %9 step %c1 {
      scf.for %arg5 = %c0 to %0 step %c1 {
        %10 = arith.cmpi uge, %arg5, %0 : index
        %11 = scf.if %10 -> (index) {
          %12 = arith.cmpi slt, %arg5, %c0 : index
          %13 = arith.addi %arg5, %0 : index
          %14 = arith.select %12, %13, %arg5 : index
          %15 = arith.cmpi uge, %14, %0 : index
          %16 = arith.xori %15, %true : i1
          vecir.check %16, "IndexError", "index {} is out of bounds for axis 1 with size {}"(%arg5, %0 : index, index) : i1
          scf.yield %14 : index
        } else {
          scf.yield %arg5 : index
        } {vecir.cold}
        %17 = memref.load %arg3[%arg4, %11] : memref<?x?xf64, strided<[?, ?]>>
        %18 = arith.addf %17, %cst : f64
        memref.store %18, %arg3[%arg4, %11] : memref<?x?xf64, strided<[?, ?]>>
        vecir.poll
      }
      vecir.poll
    }
    return
  }
}
