"builtin.module"() ({
  "func.func"() <{arg_attrs = [{vecir.name = "idx"}, {vecir.name = "x"}], function_type = (memref<?xi32>, memref<?xf64>) -> memref<?xi64>, sym_name = "report"}> ({
  ^bb0(%arg0: memref<?xi32>, %arg1: memref<?xf64>):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = false}> : () -> i1
    %2 = "arith.constant"() <{value = 2 : index}> : () -> index
    %3 = "arith.constant"() <{value = 1 : index}> : () -> index
    %4 = "arith.constant"() <{value = 0 : i64}> : () -> i64
    %5 = "arith.constant"() <{value = 4 : index}> : () -> index
    %6 = "arith.constant"() <{value = 8 : index}> : () -> index
    %7 = "arith.constant"() <{value = 2147483647 : index}> : () -> index
    %8 = "arith.constant"() <{value = 216012 : index}> : () -> index
    %9 = "arith.constant"() <{value = 12 : index}> : () -> index
    %10 = "arith.constant"() <{value = 63 : index}> : () -> index
    %11 = "arith.constant"() <{value = -1 : index}> : () -> index
    %12 = "arith.constant"() <{value = dense<0> : vector<4xi64>}> : () -> vector<4xi64>
    %13 = "arith.constant"() <{value = dense<0> : vector<8xi64>}> : () -> vector<8xi64>
    %14 = "memref.dim"(%arg0, %0) : (memref<?xi32>, index) -> index
    %15 = "memref.dim"(%arg1, %0) : (memref<?xf64>, index) -> index
    %16 = "arith.index_cast"(%14) : (index) -> i64
    %17 = "arith.index_cast"(%15) : (index) -> i64
    %18 = "arith.cmpi"(%16, %17) <{predicate = 1 : i64}> : (i64, i64) -> i1
    "scf.if"(%18) ({
      "vecir.check"(%1) <{error = "ValueError", message = "the lengths differ", verbatim}> : (i1) -> ()
      "scf.yield"() : () -> ()
    }, {
    }) : (i1) -> ()
    %19 = "arith.cmpi"(%15, %0) <{predicate = 5 : i64}> : (index, index) -> i1
    "vecir.check"(%19) <{error = "ValueError", message = "negative dimensions are not allowed"}> : (i1) -> ()
    %20 = "memref.alloc"(%15) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xi64>
    %21 = "vecir.threads_for"(%8) : (index) -> index
    %22 = "arith.minsi"(%21, %2) : (index, index) -> index
    %23 = "arith.maxsi"(%15, %0) : (index, index) -> index
    %24 = "arith.minsi"(%23, %7) : (index, index) -> index
    %25 = "arith.muli"(%24, %9) : (index, index) -> index
    %26 = "arith.maxsi"(%25, %3) : (index, index) -> index
    %27 = "arith.divui"(%8, %26) : (index, index) -> index
    %28 = "arith.addi"(%27, %3) : (index, index) -> index
    %29 = "arith.minsi"(%22, %28) : (index, index) -> index
    %30 = "arith.ori"(%15, %10) : (index, index) -> index
    %31 = "arith.addi"(%30, %3) : (index, index) -> index
    %32 = "arith.addi"(%29, %11) : (index, index) -> index
    %33 = "arith.muli"(%32, %31) : (index, index) -> index
    %34 = "memref.alloc"(%33) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xi64>
    "vecir.launch"(%29, %20, %34, %29, %arg0, %arg1) <{callee = @report.task0}> : (index, memref<?xi64>, memref<?xi64>, index, memref<?xi32>, memref<?xf64>) -> ()
    %35:4 = "memref.extract_strided_metadata"(%34) : (memref<?xi64>) -> (memref<i64>, index, index, index)
    %36 = "arith.cmpi"(%0, %23) <{predicate = 2 : i64}> : (index, index) -> i1
    %37 = "arith.remui"(%23, %5) : (index, index) -> index
    %38 = "arith.subi"(%23, %37) : (index, index) -> index
    %39 = "arith.cmpi"(%37, %0) <{predicate = 1 : i64}> : (index, index) -> i1
    %40 = "vector.create_mask"(%37) : (index) -> vector<4xi1>
    "scf.for"(%0, %29, %3) ({
    ^bb0(%arg2: index):
      %41 = "arith.cmpi"(%arg2, %0) <{predicate = 1 : i64}> : (index, index) -> i1
      "scf.if"(%41) ({
        %42 = "arith.addi"(%arg2, %11) : (index, index) -> index
        %43 = "arith.muli"(%42, %31) : (index, index) -> index
        %44 = "vecir.advance"(%35#0, %43) : (memref<i64>, index) -> memref<i64>
        %45 = "memref.reinterpret_cast"(%44, %15) <{operandSegmentSizes = array<i32: 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (memref<i64>, index) -> memref<?xi64, strided<[1]>>
        %46 = "memref.cast"(%45) : (memref<?xi64, strided<[1]>>) -> memref<?xi64>
        "scf.if"(%36) ({
          "scf.for"(%0, %38, %5) ({
          ^bb0(%arg3: index):
            %47 = "vector.load"(%20, %arg3) : (memref<?xi64>, index) -> vector<4xi64>
            %48 = "vector.load"(%46, %arg3) : (memref<?xi64>, index) -> vector<4xi64>
            %49 = "arith.addi"(%47, %48) : (vector<4xi64>, vector<4xi64>) -> vector<4xi64>
            "vector.store"(%49, %20, %arg3) : (vector<4xi64>, memref<?xi64>, index) -> ()
            "scf.yield"() : () -> ()
          }) : (index, index, index) -> ()
          "scf.if"(%39) ({
            %50 = "vector.maskedload"(%20, %38, %40, %12) : (memref<?xi64>, index, vector<4xi1>, vector<4xi64>) -> vector<4xi64>
            %51 = "vector.maskedload"(%46, %38, %40, %12) : (memref<?xi64>, index, vector<4xi1>, vector<4xi64>) -> vector<4xi64>
            %52 = "arith.addi"(%50, %51) : (vector<4xi64>, vector<4xi64>) -> vector<4xi64>
            "vector.maskedstore"(%20, %38, %40, %52) : (memref<?xi64>, index, vector<4xi1>, vector<4xi64>) -> ()
            "scf.yield"() : () -> ()
          }, {
          }) : (i1) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.for"(%23, %15, %3) ({
        ^bb0(%arg4: index):
          %53 = "memref.load"(%20, %arg4) : (memref<?xi64>, index) -> i64
          %54 = "memref.load"(%46, %arg4) : (memref<?xi64>, index) -> i64
          %55 = "arith.addi"(%53, %54) : (i64, i64) -> i64
          "memref.store"(%55, %20, %arg4) : (i64, memref<?xi64>, index) -> ()
          "scf.yield"() : () -> ()
        }) {vecir.independent} : (index, index, index) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) : (i1) -> ()
      "scf.yield"() : () -> ()
    }) : (index, index, index) -> ()
    "memref.dealloc"(%34) : (memref<?xi64>) -> ()
    %56 = "scf.if"(%36) ({
      %57 = "arith.remui"(%23, %6) : (index, index) -> index
      %58 = "arith.subi"(%23, %57) : (index, index) -> index
      %59 = "scf.for"(%0, %58, %6, %13) ({
      ^bb0(%arg5: index, %arg6: vector<8xi64>):
        %60 = "vector.load"(%20, %arg5) : (memref<?xi64>, index) -> vector<8xi64>
        %61 = "arith.addi"(%arg6, %60) : (vector<8xi64>, vector<8xi64>) -> vector<8xi64>
        "scf.yield"(%61) : (vector<8xi64>) -> ()
      }) : (index, index, index, vector<8xi64>) -> vector<8xi64>
      %62 = "arith.cmpi"(%57, %0) <{predicate = 1 : i64}> : (index, index) -> i1
      %63 = "scf.if"(%62) ({
        %64 = "vector.create_mask"(%57) : (index) -> vector<8xi1>
        %65 = "vector.maskedload"(%20, %58, %64, %13) : (memref<?xi64>, index, vector<8xi1>, vector<8xi64>) -> vector<8xi64>
        %66 = "arith.addi"(%59, %65) : (vector<8xi64>, vector<8xi64>) -> vector<8xi64>
        %67 = "arith.select"(%64, %66, %59) : (vector<8xi1>, vector<8xi64>, vector<8xi64>) -> vector<8xi64>
        "scf.yield"(%67) : (vector<8xi64>) -> ()
      }, {
        "scf.yield"(%59) : (vector<8xi64>) -> ()
      }) {vecir.cold} : (i1) -> vector<8xi64>
      %68 = "vector.reduction"(%63) <{kind = #vector.kind<add>}> : (vector<8xi64>) -> i64
      "scf.yield"(%68) : (i64) -> ()
    }, {
      "scf.yield"(%4) : (i64) -> ()
    }) : (i1) -> i64
    %69 = "scf.for"(%23, %15, %3, %56) ({
    ^bb0(%arg7: index, %arg8: i64):
      %70 = "memref.load"(%20, %arg7) : (memref<?xi64>, index) -> i64
      %71 = "arith.addi"(%arg8, %70) : (i64, i64) -> i64
      "scf.yield"(%71) : (i64) -> ()
    }) {vecir.independent} : (index, index, index, i64) -> i64
    "vecir.print"(%69) <{template = "steps {l}\0A"}> : (i64) -> ()
    "func.return"(%20) : (memref<?xi64>) -> ()
  }) : () -> ()
  "func.func"() <{arg_attrs = [{}, {vecir.name = "an array"}, {vecir.name = "an array"}, {}, {vecir.name = "idx"}, {vecir.name = "x"}], function_type = (index, memref<?xi64>, memref<?xi64>, index, memref<?xi32>, memref<?xf64>) -> (), sym_name = "report.task0", sym_visibility = "private"}> ({
  ^bb0(%arg0: index, %arg1: memref<?xi64>, %arg2: memref<?xi64>, %arg3: index, %arg4: memref<?xi32>, %arg5: memref<?xf64>):
    %0 = "arith.constant"() <{value = 2 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 0 : index}> : () -> index
    %3 = "arith.constant"() <{value = 9223372036854775807 : index}> : () -> index
    %4 = "arith.constant"() <{value = 0 : i64}> : () -> i64
    %5 = "arith.constant"() <{value = 1 : i64}> : () -> i64
    %6 = "arith.constant"() <{value = 63 : index}> : () -> index
    %7 = "arith.constant"() <{value = -1 : index}> : () -> index
    %8 = "arith.constant"() <{value = 64 : index}> : () -> index
    %9 = "arith.constant"() <{value = dense<0> : vector<64xi64>}> : () -> vector<64xi64>
    %10 = "arith.constant"() <{value = 32 : index}> : () -> index
    %11 = "arith.constant"() <{value = dense<[0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62]> : vector<32xi32>}> : () -> vector<32xi32>
    %12 = "arith.constant"() <{value = dense<true> : vector<32xi1>}> : () -> vector<32xi1>
    %13 = "arith.constant"() <{value = dense<0> : vector<32xi32>}> : () -> vector<32xi32>
    %14 = "arith.constant"() <{value = dense<0> : vector<32xi64>}> : () -> vector<32xi64>
    %15 = "arith.constant"() <{value = dense<1> : vector<32xi64>}> : () -> vector<32xi64>
    %16 = "memref.dim"(%arg4, %2) : (memref<?xi32>, index) -> index
    %17 = "memref.dim"(%arg5, %2) : (memref<?xf64>, index) -> index
    %18 = "arith.cmpi"(%arg0, %2) <{predicate = 0 : i64}> : (index, index) -> i1
    %19 = "scf.if"(%18) ({
      "scf.yield"(%arg1) : (memref<?xi64>) -> ()
    }, {
      %20 = "arith.ori"(%17, %6) : (index, index) -> index
      %21 = "arith.addi"(%20, %1) : (index, index) -> index
      %22 = "arith.addi"(%arg0, %7) : (index, index) -> index
      %23 = "arith.muli"(%22, %21) : (index, index) -> index
      %24:4 = "memref.extract_strided_metadata"(%arg2) : (memref<?xi64>) -> (memref<i64>, index, index, index)
      %25 = "vecir.advance"(%24#0, %23) : (memref<i64>, index) -> memref<i64>
      %26 = "memref.reinterpret_cast"(%25, %17) <{operandSegmentSizes = array<i32: 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (memref<i64>, index) -> memref<?xi64, strided<[1]>>
      %27 = "memref.cast"(%26) : (memref<?xi64, strided<[1]>>) -> memref<?xi64>
      %28 = "memref.dim"(%27, %2) : (memref<?xi64>, index) -> index
      %29 = "arith.maxsi"(%28, %2) : (index, index) -> index
      %30 = "arith.cmpi"(%2, %29) <{predicate = 2 : i64}> : (index, index) -> i1
      "scf.if"(%30) ({
        %31 = "arith.remui"(%29, %8) : (index, index) -> index
        %32 = "arith.subi"(%29, %31) : (index, index) -> index
        "scf.for"(%2, %32, %8) ({
        ^bb0(%arg6: index):
          "vector.store"(%9, %27, %arg6) : (vector<64xi64>, memref<?xi64>, index) -> ()
          "scf.yield"() : () -> ()
        }) : (index, index, index) -> ()
        %33 = "arith.cmpi"(%31, %2) <{predicate = 1 : i64}> : (index, index) -> i1
        "scf.if"(%33) ({
          %34 = "vector.create_mask"(%31) : (index) -> vector<64xi1>
          "vector.maskedstore"(%27, %32, %34, %9) : (memref<?xi64>, index, vector<64xi1>, vector<64xi64>) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) {vecir.cold} : (i1) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) : (i1) -> ()
      "scf.for"(%29, %28, %1) ({
      ^bb0(%arg7: index):
        "memref.store"(%4, %27, %arg7) : (i64, memref<?xi64>, index) -> ()
        "scf.yield"() : () -> ()
      }) {vecir.independent} : (index, index, index) -> ()
      "scf.yield"(%27) : (memref<?xi64>) -> ()
    }) {vecir.private} : (i1) -> memref<?xi64>
    %35 = "arith.divui"(%0, %arg3) : (index, index) -> index
    %36 = "arith.muli"(%arg0, %35) : (index, index) -> index
    %37 = "arith.remui"(%0, %arg3) : (index, index) -> index
    %38 = "arith.minsi"(%arg0, %37) : (index, index) -> index
    %39 = "arith.addi"(%36, %38) : (index, index) -> index
    %40 = "arith.addi"(%arg0, %1) : (index, index) -> index
    %41 = "arith.muli"(%40, %35) : (index, index) -> index
    %42 = "arith.minsi"(%40, %37) : (index, index) -> index
    %43 = "arith.addi"(%41, %42) : (index, index) -> index
    %44 = "vecir.disjoint"(%arg4, %19) : (memref<?xi32>, memref<?xi64>) -> i1
    %45 = "vecir.small"(%arg4) : (memref<?xi32>) -> i1
    %46 = "arith.andi"(%44, %45) : (i1, i1) -> i1
    %47 = "vecir.small"(%19) : (memref<?xi64>) -> i1
    %48 = "arith.andi"(%46, %47) : (i1, i1) -> i1
    "scf.for"(%39, %43, %1) ({
    ^bb0(%arg8: index):
      %49 = "arith.maxsi"(%17, %arg8) : (index, index) -> index
      %50 = "arith.subi"(%49, %arg8) : (index, index) -> index
      %51 = "arith.ceildivui"(%50, %0) : (index, index) -> index
      %52 = "arith.minui"(%51, %3) : (index, index) -> index
      %53 = "arith.maxsi"(%52, %2) : (index, index) -> index
      %54 = "arith.addi"(%53, %7) : (index, index) -> index
      %55 = "arith.muli"(%54, %0) : (index, index) -> index
      %56 = "arith.addi"(%arg8, %55) : (index, index) -> index
      %57 = "arith.cmpi"(%56, %2) <{predicate = 2 : i64}> : (index, index) -> i1
      %58 = "arith.select"(%57, %16, %2) : (i1, index, index) -> index
      %59 = "arith.addi"(%arg8, %58) : (index, index) -> index
      %60 = "arith.subi"(%16, %59) : (index, index) -> index
      %61 = "arith.maxsi"(%60, %2) : (index, index) -> index
      %62 = "arith.ceildivui"(%61, %0) : (index, index) -> index
      %63 = "arith.minsi"(%53, %62) : (index, index) -> index
      %64 = "arith.subi"(%2, %59) : (index, index) -> index
      %65 = "arith.maxsi"(%64, %2) : (index, index) -> index
      %66 = "arith.ceildivui"(%65, %0) : (index, index) -> index
      %67 = "arith.maxsi"(%66, %2) : (index, index) -> index
      %68 = "arith.select"(%57, %17, %2) : (i1, index, index) -> index
      %69 = "arith.addi"(%arg8, %68) : (index, index) -> index
      %70 = "arith.subi"(%17, %69) : (index, index) -> index
      %71 = "arith.maxsi"(%70, %2) : (index, index) -> index
      %72 = "arith.ceildivui"(%71, %0) : (index, index) -> index
      %73 = "arith.minsi"(%63, %72) : (index, index) -> index
      %74 = "arith.subi"(%2, %69) : (index, index) -> index
      %75 = "arith.maxsi"(%74, %2) : (index, index) -> index
      %76 = "arith.ceildivui"(%75, %0) : (index, index) -> index
      %77 = "arith.maxsi"(%67, %76) : (index, index) -> index
      %78 = "arith.minsi"(%77, %53) : (index, index) -> index
      %79 = "arith.select"(%48, %73, %2) : (i1, index, index) -> index
      %80 = "arith.maxsi"(%78, %79) : (index, index) -> index
      "scf.for"(%2, %78, %1) ({
      ^bb0(%arg9: index):
        %81 = "arith.muli"(%arg9, %0) : (index, index) -> index
        %82 = "arith.addi"(%arg8, %81) : (index, index) -> index
        %83 = "arith.index_cast"(%82) : (index) -> i64
        %84 = "vecir.index"(%83, %16) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
        %85 = "memref.load"(%arg4, %84) : (memref<?xi32>, index) -> i32
        %86 = "arith.extsi"(%85) : (i32) -> i64
        %87 = "math.absi"(%86) : (i64) -> i64
        %88 = "scf.while"(%87) ({
        ^bb0(%arg10: i64):
          %89 = "arith.cmpi"(%arg10, %4) <{predicate = 4 : i64}> : (i64, i64) -> i1
          "scf.condition"(%89, %arg10) : (i1, i64) -> ()
        }, {
        ^bb0(%arg11: i64):
          %90 = "arith.shrsi"(%arg11, %5) : (i64, i64) -> i64
          %91 = "vecir.index"(%83, %17) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
          %92 = "memref.load"(%19, %91) : (memref<?xi64>, index) -> i64
          %93 = "arith.addi"(%92, %5) : (i64, i64) -> i64
          "memref.store"(%93, %19, %91) : (i64, memref<?xi64>, index) -> ()
          "scf.yield"(%90) : (i64) -> ()
        }) : (i64) -> i64
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      %94 = "arith.cmpi"(%78, %80) <{predicate = 2 : i64}> : (index, index) -> i1
      "scf.if"(%94) ({
        %95 = "arith.subi"(%80, %78) : (index, index) -> index
        %96 = "arith.remui"(%95, %10) : (index, index) -> index
        %97 = "arith.subi"(%80, %96) : (index, index) -> index
        "scf.for"(%78, %97, %10) ({
        ^bb0(%arg12: index):
          %98 = "arith.muli"(%arg12, %0) : (index, index) -> index
          %99 = "arith.addi"(%98, %59) : (index, index) -> index
          %100 = "arith.index_cast"(%99) : (index) -> i32
          %101 = "vector.broadcast"(%100) : (i32) -> vector<32xi32>
          %102 = "arith.addi"(%101, %11) : (vector<32xi32>, vector<32xi32>) -> vector<32xi32>
          %103 = "vector.gather"(%arg4, %2, %102, %12, %13) {vecir.small} : (memref<?xi32>, index, vector<32xi32>, vector<32xi1>, vector<32xi32>) -> vector<32xi32>
          %104 = "arith.extsi"(%103) : (vector<32xi32>) -> vector<32xi64>
          %105 = "math.absi"(%104) : (vector<32xi64>) -> vector<32xi64>
          %106 = "arith.addi"(%98, %69) : (index, index) -> index
          %107 = "arith.index_cast"(%106) : (index) -> i32
          %108 = "vector.broadcast"(%107) : (i32) -> vector<32xi32>
          %109 = "arith.addi"(%108, %11) : (vector<32xi32>, vector<32xi32>) -> vector<32xi32>
          %110:2 = "scf.while"(%12, %14, %105) ({
          ^bb0(%arg13: vector<32xi1>, %arg14: vector<32xi64>, %arg15: vector<32xi64>):
            %111 = "arith.cmpi"(%arg15, %14) <{predicate = 4 : i64}> : (vector<32xi64>, vector<32xi64>) -> vector<32xi1>
            %112 = "arith.andi"(%arg13, %111) : (vector<32xi1>, vector<32xi1>) -> vector<32xi1>
            %113 = "vector.reduction"(%112) <{kind = #vector.kind<or>}> : (vector<32xi1>) -> i1
            "scf.condition"(%113, %112, %arg15) : (i1, vector<32xi1>, vector<32xi64>) -> ()
          }, {
          ^bb0(%arg16: vector<32xi1>, %arg17: vector<32xi64>):
            %114 = "arith.shrsi"(%arg17, %15) : (vector<32xi64>, vector<32xi64>) -> vector<32xi64>
            %115 = "vector.gather"(%19, %2, %109, %12, %14) {vecir.small} : (memref<?xi64>, index, vector<32xi32>, vector<32xi1>, vector<32xi64>) -> vector<32xi64>
            %116 = "arith.addi"(%115, %15) : (vector<32xi64>, vector<32xi64>) -> vector<32xi64>
            "vector.scatter"(%19, %2, %109, %arg16, %116) {vecir.small} : (memref<?xi64>, index, vector<32xi32>, vector<32xi1>, vector<32xi64>) -> ()
            "scf.yield"(%arg16, %arg17, %114) : (vector<32xi1>, vector<32xi64>, vector<32xi64>) -> ()
          }) : (vector<32xi1>, vector<32xi64>, vector<32xi64>) -> (vector<32xi1>, vector<32xi64>)
          "scf.yield"() : () -> ()
        }) : (index, index, index) -> ()
        %117 = "arith.cmpi"(%96, %2) <{predicate = 1 : i64}> : (index, index) -> i1
        "scf.if"(%117) ({
          %118 = "vector.create_mask"(%96) : (index) -> vector<32xi1>
          %119 = "arith.muli"(%97, %0) : (index, index) -> index
          %120 = "arith.addi"(%119, %59) : (index, index) -> index
          %121 = "arith.index_cast"(%120) : (index) -> i32
          %122 = "vector.broadcast"(%121) : (i32) -> vector<32xi32>
          %123 = "arith.addi"(%122, %11) : (vector<32xi32>, vector<32xi32>) -> vector<32xi32>
          %124 = "vector.gather"(%arg4, %2, %123, %118, %13) {vecir.small} : (memref<?xi32>, index, vector<32xi32>, vector<32xi1>, vector<32xi32>) -> vector<32xi32>
          %125 = "arith.extsi"(%124) : (vector<32xi32>) -> vector<32xi64>
          %126 = "math.absi"(%125) : (vector<32xi64>) -> vector<32xi64>
          %127 = "arith.addi"(%119, %69) : (index, index) -> index
          %128 = "arith.index_cast"(%127) : (index) -> i32
          %129 = "vector.broadcast"(%128) : (i32) -> vector<32xi32>
          %130 = "arith.addi"(%129, %11) : (vector<32xi32>, vector<32xi32>) -> vector<32xi32>
          %131:2 = "scf.while"(%118, %14, %126) ({
          ^bb0(%arg18: vector<32xi1>, %arg19: vector<32xi64>, %arg20: vector<32xi64>):
            %132 = "arith.cmpi"(%arg20, %14) <{predicate = 4 : i64}> : (vector<32xi64>, vector<32xi64>) -> vector<32xi1>
            %133 = "arith.andi"(%arg18, %132) : (vector<32xi1>, vector<32xi1>) -> vector<32xi1>
            %134 = "vector.reduction"(%133) <{kind = #vector.kind<or>}> : (vector<32xi1>) -> i1
            "scf.condition"(%134, %133, %arg20) : (i1, vector<32xi1>, vector<32xi64>) -> ()
          }, {
          ^bb0(%arg21: vector<32xi1>, %arg22: vector<32xi64>):
            %135 = "arith.shrsi"(%arg22, %15) : (vector<32xi64>, vector<32xi64>) -> vector<32xi64>
            %136 = "vector.gather"(%19, %2, %130, %arg21, %14) {vecir.small} : (memref<?xi64>, index, vector<32xi32>, vector<32xi1>, vector<32xi64>) -> vector<32xi64>
            %137 = "arith.addi"(%136, %15) : (vector<32xi64>, vector<32xi64>) -> vector<32xi64>
            "vector.scatter"(%19, %2, %130, %arg21, %137) {vecir.small} : (memref<?xi64>, index, vector<32xi32>, vector<32xi1>, vector<32xi64>) -> ()
            "scf.yield"(%arg21, %arg22, %135) : (vector<32xi1>, vector<32xi64>, vector<32xi64>) -> ()
          }) : (vector<32xi1>, vector<32xi64>, vector<32xi64>) -> (vector<32xi1>, vector<32xi64>)
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
        "scf.yield"() : () -> ()
      }, {
      }) : (i1) -> ()
      "scf.for"(%80, %52, %1) ({
      ^bb0(%arg23: index):
        %138 = "arith.muli"(%arg23, %0) : (index, index) -> index
        %139 = "arith.addi"(%arg8, %138) : (index, index) -> index
        %140 = "arith.index_cast"(%139) : (index) -> i64
        %141 = "vecir.index"(%140, %16) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
        %142 = "memref.load"(%arg4, %141) : (memref<?xi32>, index) -> i32
        %143 = "arith.extsi"(%142) : (i32) -> i64
        %144 = "math.absi"(%143) : (i64) -> i64
        %145 = "scf.while"(%144) ({
        ^bb0(%arg24: i64):
          %146 = "arith.cmpi"(%arg24, %4) <{predicate = 4 : i64}> : (i64, i64) -> i1
          "scf.condition"(%146, %arg24) : (i1, i64) -> ()
        }, {
        ^bb0(%arg25: i64):
          %147 = "arith.shrsi"(%arg25, %5) : (i64, i64) -> i64
          %148 = "vecir.index"(%140, %17) <{axis = 0 : i64, check, wrap}> : (i64, index) -> index
          %149 = "memref.load"(%19, %148) : (memref<?xi64>, index) -> i64
          %150 = "arith.addi"(%149, %5) : (i64, i64) -> i64
          "memref.store"(%150, %19, %148) : (i64, memref<?xi64>, index) -> ()
          "scf.yield"(%147) : (i64) -> ()
        }) : (i64) -> i64
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      "scf.yield"() : () -> ()
    }) : (index, index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
