"builtin.module"() ({
  "func.func"() <{arg_attrs = [{vecir.name = "grid"}, {vecir.name = "idx"}, {vecir.name = "x"}], function_type = (memref<?xf64>, memref<?xi32>, memref<?xf64>) -> f64, sym_name = "deposit"}> ({
  ^bb0(%arg0: memref<?xf64>, %arg1: memref<?xi32>, %arg2: memref<?xf64>):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 0.000000e+00 : f64}> : () -> f64
    %2 = "arith.constant"() <{value = 1 : index}> : () -> index
    %3 = "arith.constant"() <{value = -1 : index}> : () -> index
    %4 = "arith.constant"() <{value = 4 : index}> : () -> index
    %5 = "arith.constant"() <{value = 12 : index}> : () -> index
    %6 = "arith.constant"() <{value = 17 : index}> : () -> index
    %7 = "arith.constant"() <{value = 2147483647 : index}> : () -> index
    %8 = "arith.constant"() <{value = 63 : index}> : () -> index
    %9 = "arith.constant"() <{value = dense<0.000000e+00> : vector<4xf64>}> : () -> vector<4xf64>
    %10 = "memref.dim"(%arg0, %0) : (memref<?xf64>, index) -> index
    %11 = "memref.dim"(%arg1, %0) : (memref<?xi32>, index) -> index
    %12 = "memref.dim"(%arg2, %0) : (memref<?xf64>, index) -> index
    %13 = "arith.minsi"(%12, %11) : (index, index) -> index
    %14 = "arith.minsi"(%13, %12) : (index, index) -> index
    %15 = "vecir.disjoint"(%arg1, %arg0) : (memref<?xi32>, memref<?xf64>) -> i1
    %16 = "vecir.disjoint"(%arg0, %arg2) : (memref<?xf64>, memref<?xf64>) -> i1
    %17 = "arith.andi"(%15, %16) : (i1, i1) -> i1
    %18 = "arith.select"(%17, %14, %0) : (i1, index, index) -> index
    %19 = "arith.maxsi"(%18, %0) : (index, index) -> index
    %20 = "arith.cmpi"(%0, %19) <{predicate = 2 : i64}> : (index, index) -> i1
    %21 = "scf.if"(%20) ({
      %22 = "arith.minsi"(%19, %7) : (index, index) -> index
      %23 = "arith.muli"(%22, %6) : (index, index) -> index
      %24 = "arith.maxsi"(%23, %0) : (index, index) -> index
      %25 = "arith.minsi"(%24, %7) : (index, index) -> index
      %26 = "vecir.threads_for"(%25) : (index) -> index
      %27 = "arith.minsi"(%26, %19) : (index, index) -> index
      %28 = "arith.maxsi"(%10, %0) : (index, index) -> index
      %29 = "arith.minsi"(%28, %7) : (index, index) -> index
      %30 = "arith.muli"(%29, %5) : (index, index) -> index
      %31 = "arith.maxsi"(%30, %2) : (index, index) -> index
      %32 = "arith.divui"(%25, %31) : (index, index) -> index
      %33 = "arith.addi"(%32, %2) : (index, index) -> index
      %34 = "arith.minsi"(%27, %33) : (index, index) -> index
      %35 = "memref.alloc"(%34) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xf64>
      %36 = "arith.ori"(%10, %8) : (index, index) -> index
      %37 = "arith.addi"(%36, %2) : (index, index) -> index
      %38 = "arith.addi"(%34, %3) : (index, index) -> index
      %39 = "arith.muli"(%38, %37) : (index, index) -> index
      %40 = "memref.alloc"(%39) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xf64>
      "vecir.launch"(%34, %arg0, %40, %19, %34, %arg1, %arg2, %35) <{callee = @deposit.task0}> : (index, memref<?xf64>, memref<?xf64>, index, index, memref<?xi32>, memref<?xf64>, memref<?xf64>) -> ()
      %41:4 = "memref.extract_strided_metadata"(%40) : (memref<?xf64>) -> (memref<f64>, index, index, index)
      %42 = "arith.cmpi"(%0, %28) <{predicate = 2 : i64}> : (index, index) -> i1
      %43 = "arith.remui"(%28, %4) : (index, index) -> index
      %44 = "arith.subi"(%28, %43) : (index, index) -> index
      %45 = "arith.cmpi"(%43, %0) <{predicate = 1 : i64}> : (index, index) -> i1
      %46 = "vector.create_mask"(%43) : (index) -> vector<4xi1>
      %47 = "scf.for"(%0, %34, %2, %1) ({
      ^bb0(%arg3: index, %arg4: f64):
        %48 = "memref.load"(%35, %arg3) : (memref<?xf64>, index) -> f64
        %49 = "arith.addf"(%arg4, %48) : (f64, f64) -> f64
        %50 = "arith.cmpi"(%arg3, %0) <{predicate = 1 : i64}> : (index, index) -> i1
        "scf.if"(%50) ({
          %51 = "arith.addi"(%arg3, %3) : (index, index) -> index
          %52 = "arith.muli"(%51, %37) : (index, index) -> index
          %53 = "vecir.advance"(%41#0, %52) : (memref<f64>, index) -> memref<f64>
          %54 = "memref.reinterpret_cast"(%53, %10) <{operandSegmentSizes = array<i32: 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (memref<f64>, index) -> memref<?xf64, strided<[1]>>
          %55 = "memref.cast"(%54) : (memref<?xf64, strided<[1]>>) -> memref<?xf64>
          "scf.if"(%42) ({
            "scf.for"(%0, %44, %4) ({
            ^bb0(%arg5: index):
              %56 = "vector.load"(%arg0, %arg5) : (memref<?xf64>, index) -> vector<4xf64>
              %57 = "vector.load"(%55, %arg5) : (memref<?xf64>, index) -> vector<4xf64>
              %58 = "arith.addf"(%56, %57) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
              "vector.store"(%58, %arg0, %arg5) : (vector<4xf64>, memref<?xf64>, index) -> ()
              "scf.yield"() : () -> ()
            }) : (index, index, index) -> ()
            "scf.if"(%45) ({
              %59 = "vector.maskedload"(%arg0, %44, %46, %9) : (memref<?xf64>, index, vector<4xi1>, vector<4xf64>) -> vector<4xf64>
              %60 = "vector.maskedload"(%55, %44, %46, %9) : (memref<?xf64>, index, vector<4xi1>, vector<4xf64>) -> vector<4xf64>
              %61 = "arith.addf"(%59, %60) : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
              "vector.maskedstore"(%arg0, %44, %46, %61) : (memref<?xf64>, index, vector<4xi1>, vector<4xf64>) -> ()
              "scf.yield"() : () -> ()
            }, {
            }) : (i1) -> ()
            "scf.yield"() : () -> ()
          }, {
          }) : (i1) -> ()
          "scf.for"(%28, %10, %2) ({
          ^bb0(%arg6: index):
            %62 = "memref.load"(%arg0, %arg6) : (memref<?xf64>, index) -> f64
            %63 = "memref.load"(%55, %arg6) : (memref<?xf64>, index) -> f64
            %64 = "arith.addf"(%62, %63) : (f64, f64) -> f64
            "memref.store"(%64, %arg0, %arg6) : (f64, memref<?xf64>, index) -> ()
            "scf.yield"() : () -> ()
          }) {vecir.independent} : (index, index, index) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.yield"(%49) : (f64) -> ()
      }) : (index, index, index, f64) -> f64
      "memref.dealloc"(%35) : (memref<?xf64>) -> ()
      "memref.dealloc"(%40) : (memref<?xf64>) -> ()
      "scf.yield"(%47) : (f64) -> ()
    }, {
      "scf.yield"(%1) : (f64) -> ()
    }) : (i1) -> f64
    %65 = "scf.for"(%19, %12, %2, %21) ({
    ^bb0(%arg7: index, %arg8: f64):
      %66 = "arith.index_cast"(%arg7) : (index) -> i64
      %67 = "vecir.index"(%66, %11) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
      %68 = "memref.load"(%arg1, %67) : (memref<?xi32>, index) -> i32
      %69 = "vecir.index"(%68, %10) <{axis = 0 : i64, check, wrap}> : (i32, index) -> index
      %70 = "memref.load"(%arg0, %69) : (memref<?xf64>, index) -> f64
      %71 = "vecir.index"(%66, %12) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
      %72 = "memref.load"(%arg2, %71) : (memref<?xf64>, index) -> f64
      %73 = "arith.addf"(%70, %72) : (f64, f64) -> f64
      "memref.store"(%73, %arg0, %69) : (f64, memref<?xf64>, index) -> ()
      %74 = "memref.load"(%arg2, %71) : (memref<?xf64>, index) -> f64
      %75 = "arith.addf"(%arg8, %74) : (f64, f64) -> f64
      "scf.yield"(%75) : (f64) -> ()
    }) : (index, index, index, f64) -> f64
    "func.return"(%65) : (f64) -> ()
  }) : () -> ()
  "func.func"() <{arg_attrs = [{}, {vecir.name = "grid"}, {vecir.name = "an array"}, {}, {}, {vecir.name = "idx"}, {vecir.name = "x"}, {vecir.name = "an array"}], function_type = (index, memref<?xf64>, memref<?xf64>, index, index, memref<?xi32>, memref<?xf64>, memref<?xf64>) -> (), sym_name = "deposit.task0", sym_visibility = "private"}> ({
  ^bb0(%arg0: index, %arg1: memref<?xf64>, %arg2: memref<?xf64>, %arg3: index, %arg4: index, %arg5: memref<?xi32>, %arg6: memref<?xf64>, %arg7: memref<?xf64>):
    %0 = "arith.constant"() <{value = -0.000000e+00 : f64}> : () -> f64
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 0 : index}> : () -> index
    %3 = "arith.constant"() <{value = 63 : index}> : () -> index
    %4 = "arith.constant"() <{value = -1 : index}> : () -> index
    %5 = "arith.constant"() <{value = 64 : index}> : () -> index
    %6 = "arith.constant"() <{value = dense<-0.000000e+00> : vector<64xf64>}> : () -> vector<64xf64>
    %7 = "arith.constant"() <{value = dense<-0.000000e+00> : vector<8xf64>}> : () -> vector<8xf64>
    %8 = "arith.constant"() <{value = 8 : index}> : () -> index
    %9 = "arith.constant"() <{value = dense<true> : vector<8xi1>}> : () -> vector<8xi1>
    %10 = "arith.constant"() <{value = dense<0> : vector<8xi32>}> : () -> vector<8xi32>
    %11 = "arith.constant"() <{value = dense<0.000000e+00> : vector<8xf64>}> : () -> vector<8xf64>
    %12 = "memref.dim"(%arg1, %2) : (memref<?xf64>, index) -> index
    %13 = "arith.cmpi"(%arg0, %2) <{predicate = 0 : i64}> : (index, index) -> i1
    %14 = "scf.if"(%13) ({
      "scf.yield"(%arg1) : (memref<?xf64>) -> ()
    }, {
      %15 = "arith.ori"(%12, %3) : (index, index) -> index
      %16 = "arith.addi"(%15, %1) : (index, index) -> index
      %17 = "arith.addi"(%arg0, %4) : (index, index) -> index
      %18 = "arith.muli"(%17, %16) : (index, index) -> index
      %19:4 = "memref.extract_strided_metadata"(%arg2) : (memref<?xf64>) -> (memref<f64>, index, index, index)
      %20 = "vecir.advance"(%19#0, %18) : (memref<f64>, index) -> memref<f64>
      %21 = "memref.reinterpret_cast"(%20, %12) <{operandSegmentSizes = array<i32: 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (memref<f64>, index) -> memref<?xf64, strided<[1]>>
      %22 = "memref.cast"(%21) : (memref<?xf64, strided<[1]>>) -> memref<?xf64>
      %23 = "memref.dim"(%22, %2) : (memref<?xf64>, index) -> index
      %24 = "arith.maxsi"(%23, %2) : (index, index) -> index
      %25 = "arith.cmpi"(%2, %24) <{predicate = 2 : i64}> : (index, index) -> i1
      "scf.if"(%25) ({
        %26 = "arith.remui"(%24, %5) : (index, index) -> index
        %27 = "arith.subi"(%24, %26) : (index, index) -> index
        "scf.for"(%2, %27, %5) ({
        ^bb0(%arg8: index):
          "vector.store"(%6, %22, %arg8) : (vector<64xf64>, memref<?xf64>, index) -> ()
          "scf.yield"() : () -> ()
        }) : (index, index, index) -> ()
        %28 = "arith.cmpi"(%26, %2) <{predicate = 1 : i64}> : (index, index) -> i1
        "scf.if"(%28) ({
          %29 = "vector.create_mask"(%26) : (index) -> vector<64xi1>
          "vector.maskedstore"(%22, %27, %29, %6) : (memref<?xf64>, index, vector<64xi1>, vector<64xf64>) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) {vecir.cold} : (i1) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) : (i1) -> ()
      "scf.for"(%24, %23, %1) ({
      ^bb0(%arg9: index):
        "memref.store"(%0, %22, %arg9) : (f64, memref<?xf64>, index) -> ()
        "scf.yield"() : () -> ()
      }) {vecir.independent} : (index, index, index) -> ()
      "scf.yield"(%22) : (memref<?xf64>) -> ()
    }) {vecir.private} : (i1) -> memref<?xf64>
    %30 = "arith.divui"(%arg3, %arg4) : (index, index) -> index
    %31 = "arith.muli"(%arg0, %30) : (index, index) -> index
    %32 = "arith.remui"(%arg3, %arg4) : (index, index) -> index
    %33 = "arith.minsi"(%arg0, %32) : (index, index) -> index
    %34 = "arith.addi"(%31, %33) : (index, index) -> index
    %35 = "arith.addi"(%arg0, %1) : (index, index) -> index
    %36 = "arith.muli"(%35, %30) : (index, index) -> index
    %37 = "arith.minsi"(%35, %32) : (index, index) -> index
    %38 = "arith.addi"(%36, %37) : (index, index) -> index
    %39 = "arith.maxsi"(%38, %34) : (index, index) -> index
    %40 = "arith.subi"(%39, %34) : (index, index) -> index
    %41 = "arith.maxsi"(%40, %2) : (index, index) -> index
    %42 = "vecir.disjoint"(%arg5, %14) : (memref<?xi32>, memref<?xf64>) -> i1
    %43 = "vecir.disjoint"(%14, %arg6) : (memref<?xf64>, memref<?xf64>) -> i1
    %44 = "arith.andi"(%42, %43) : (i1, i1) -> i1
    %45 = "vecir.small"(%14) : (memref<?xf64>) -> i1
    %46 = "arith.andi"(%44, %45) : (i1, i1) -> i1
    %47 = "arith.select"(%46, %41, %2) : (i1, index, index) -> index
    %48 = "arith.maxsi"(%47, %2) : (index, index) -> index
    %49 = "arith.addi"(%34, %48) : (index, index) -> index
    %50 = "arith.cmpi"(%34, %49) <{predicate = 2 : i64}> : (index, index) -> i1
    %51 = "scf.if"(%50) ({
      %52 = "arith.remui"(%48, %8) : (index, index) -> index
      %53 = "arith.subi"(%49, %52) : (index, index) -> index
      %54 = "scf.for"(%34, %53, %8, %7) ({
      ^bb0(%arg10: index, %arg11: vector<8xf64>):
        %55 = "vector.load"(%arg5, %arg10) : (memref<?xi32>, index) -> vector<8xi32>
        %56 = "vecir.index"(%55, %12) <{axis = 0 : i64, check, wrap}> : (vector<8xi32>, index) -> vector<8xindex>
        "vecir.each_lane"(%9, %56) ({
        ^bb0(%arg12: index, %arg13: index):
          %57 = "arith.addi"(%arg10, %arg12) : (index, index) -> index
          %58 = "memref.load"(%arg6, %57) : (memref<?xf64>, index) -> f64
          %59 = "memref.load"(%14, %arg13) : (memref<?xf64>, index) -> f64
          %60 = "arith.addf"(%59, %58) : (f64, f64) -> f64
          "memref.store"(%60, %14, %arg13) : (f64, memref<?xf64>, index) -> ()
          "vecir.yield"() : () -> ()
        }) : (vector<8xi1>, vector<8xindex>) -> ()
        %61 = "vector.load"(%arg6, %arg10) : (memref<?xf64>, index) -> vector<8xf64>
        %62 = "arith.addf"(%arg11, %61) : (vector<8xf64>, vector<8xf64>) -> vector<8xf64>
        "scf.yield"(%62) : (vector<8xf64>) -> ()
      }) : (index, index, index, vector<8xf64>) -> vector<8xf64>
      %63 = "arith.cmpi"(%52, %2) <{predicate = 1 : i64}> : (index, index) -> i1
      %64 = "scf.if"(%63) ({
        %65 = "vector.create_mask"(%52) : (index) -> vector<8xi1>
        %66 = "vector.maskedload"(%arg5, %53, %65, %10) : (memref<?xi32>, index, vector<8xi1>, vector<8xi32>) -> vector<8xi32>
        %67 = "vecir.index"(%66, %12, %65) <{axis = 0 : i64, check, wrap}> : (vector<8xi32>, index, vector<8xi1>) -> vector<8xindex>
        "vecir.each_lane"(%65, %67) ({
        ^bb0(%arg14: index, %arg15: index):
          %68 = "arith.addi"(%53, %arg14) : (index, index) -> index
          %69 = "memref.load"(%arg6, %68) : (memref<?xf64>, index) -> f64
          %70 = "memref.load"(%14, %arg15) : (memref<?xf64>, index) -> f64
          %71 = "arith.addf"(%70, %69) : (f64, f64) -> f64
          "memref.store"(%71, %14, %arg15) : (f64, memref<?xf64>, index) -> ()
          "vecir.yield"() : () -> ()
        }) : (vector<8xi1>, vector<8xindex>) -> ()
        %72 = "vector.maskedload"(%arg6, %53, %65, %11) : (memref<?xf64>, index, vector<8xi1>, vector<8xf64>) -> vector<8xf64>
        %73 = "arith.addf"(%54, %72) : (vector<8xf64>, vector<8xf64>) -> vector<8xf64>
        %74 = "arith.select"(%65, %73, %54) : (vector<8xi1>, vector<8xf64>, vector<8xf64>) -> vector<8xf64>
        "scf.yield"(%74) : (vector<8xf64>) -> ()
      }, {
        "scf.yield"(%54) : (vector<8xf64>) -> ()
      }) {vecir.cold} : (i1) -> vector<8xf64>
      %75 = "vector.reduction"(%64) <{fastmath = #arith.fastmath<reassoc>, kind = #vector.kind<add>}> : (vector<8xf64>) -> f64
      %76 = "arith.addf"(%0, %75) : (f64, f64) -> f64
      "scf.yield"(%76) : (f64) -> ()
    }, {
      "scf.yield"(%0) : (f64) -> ()
    }) : (i1) -> f64
    %77 = "scf.for"(%49, %38, %1, %51) ({
    ^bb0(%arg16: index, %arg17: f64):
      %78 = "memref.load"(%arg5, %arg16) : (memref<?xi32>, index) -> i32
      %79 = "vecir.index"(%78, %12) <{axis = 0 : i64, check, wrap}> : (i32, index) -> index
      %80 = "memref.load"(%14, %79) : (memref<?xf64>, index) -> f64
      %81 = "memref.load"(%arg6, %arg16) : (memref<?xf64>, index) -> f64
      %82 = "arith.addf"(%80, %81) : (f64, f64) -> f64
      "memref.store"(%82, %14, %79) : (f64, memref<?xf64>, index) -> ()
      %83 = "memref.load"(%arg6, %arg16) : (memref<?xf64>, index) -> f64
      %84 = "arith.addf"(%arg17, %83) : (f64, f64) -> f64
      "scf.yield"(%84) : (f64) -> ()
    }) : (index, index, index, f64) -> f64
    "memref.store"(%77, %arg7, %arg0) : (f64, memref<?xf64>, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
