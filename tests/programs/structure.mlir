// One of each op that has no values to compare, or a syntax of its own.
func.func private @declared(i32 {some.note}, f32) -> (index {other.note = 1 : i8})

func.func @views(%m: memref<?x4xf32, strided<[?, 1], offset: ?>>, %i: index) -> index {
  %buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
      : memref<?x4xf32, strided<[?, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
  %flat = memref.reinterpret_cast %buffer to offset: [%offset], sizes: [%sizes#0], strides: [1]
      : memref<f32> to memref<?xf32, strided<[1], offset: ?>>
  %row = memref.subview %m[%i, 0] [1, 4] [1, 1]
      : memref<?x4xf32, strided<[?, 1], offset: ?>> to memref<4xf32, strided<[1], offset: ?>>
  %heap = memref.alloc(%i) {alignment = 64} : memref<?xf32>
  %stack = memref.alloca() : memref<2x3xi8>
  %cast = memref.cast %stack : memref<2x3xi8> to memref<?x?xi8>
  %size = memref.dim %cast, %i : memref<?x?xi8>
  %address = memref.extract_aligned_pointer_as_index %heap : memref<?xf32> -> index
  memref.dealloc %heap : memref<?xf32>
  return %size : index
}

func.func @lanes(%m: memref<?xf32>, %i: index, %v: vector<4xf32>, %k: vector<4xi32>) -> f32 {
  %all = vector.constant_mask [4] : vector<4xi1>
  %some = vector.create_mask %i : vector<4xi1>
  %step = vector.step : vector<4xindex>
  %rows = arith.constant dense<[[1.5, -0.0], [0x7FC00000, 1.0e-40]]> : vector<2x2xf32>
  %0 = vector.gather %m[%i] [%k], %some, %v
      : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i] [%step], %all, %0 {alignment = 4}
      : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32>
  %1 = vector.maskedload %m[%i], %some, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %2 = vector.expandload %m[%i], %some, %1 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %some, %2 : memref<?xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%i], %some, %2 : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %3 = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  %4 = vector.shape_cast %rows : vector<2x2xf32> to vector<4xf32>
  %5 = vector.shuffle %3, %4 [7, -1, 0, 2] : vector<4xf32>, vector<4xf32>
  %6 = vector.extract %5[%i] : f32 from vector<4xf32>
  %7 = vector.insert %6, %5 [1] : f32 into vector<4xf32>
  %8 = vector.from_elements %6, %6 : vector<2xf32>
  %9 = vector.bitcast %8 : vector<2xf32> to vector<8xi8>
  %10 = vector.broadcast %6 : f32 to vector<4xf32>
  %11 = arith.cmpf olt, %7, %10 : vector<4xf32>
  %12 = arith.select %11, %7, %10 : vector<4xi1>, vector<4xf32>
  %13 = math.exp %12 fastmath<afn> : vector<4xf32>
  vector.store %13, %m[%i] : memref<?xf32>, vector<4xf32>
  %14 = vector.reduction <add>, %13, %6 fastmath<reassoc> : vector<4xf32> into f32
  return %14 : f32
}

func.func @"control flow"(%n: i32, %go: i1) -> i32 attributes {notes = ["é\0A", @views, [1, 2.5]]} {
  %one = arith.constant 1 : i32
  %sum = scf.for %i = %one to %n step %one iter_args(%total = %one) -> (i32) : i32 {
    %next = arith.addi %total, %i overflow<nsw> : i32
    scf.yield %next : i32
  } {marked}
  %halved:2 = scf.while (%x = %sum) : (i32) -> (i32, i1) {
    %large = arith.cmpi sgt, %x, %n : i32
    scf.condition(%large) %x, %large : i32, i1
  } do {
  ^bb0(%y: i32, %unused: i1):
    %half = arith.shrsi %y, %one : i32
    scf.yield %half : i32
  }
  scf.if %halved#1 {
    cf.assert %go, "cannot go"
  }
  cf.cond_br %go, ^last(%halved#0 : i32), ^again
^again:
  %false = arith.constant false
  %inner = call @"control flow"(%n, %false) : (i32, i1) -> i32
  cf.br ^last(%inner : i32)
^last(%result: i32):
  return %result : i32
}
