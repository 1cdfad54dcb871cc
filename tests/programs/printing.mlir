// A program for mlir-runner that uses its print helpers.
func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printF32(f32)
func.func private @printF64(f64)
func.func private @printOpen()
func.func private @printComma()
func.func private @printClose()
llvm.func @printNewline()
llvm.func @printString(!llvm.ptr)
func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefF64(memref<*xf64>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefInd(memref<*xindex>)
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefBF16(memref<*xbf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI64(memref<?xi64>) attributes {llvm.emit_c_interface}

llvm.mlir.global internal constant @greeting("50% d\0A\00")
memref.global @cube : memref<2x2x3xf32> =
    dense<[[[0.1, -0.0, 1.0e20], [4.0, 5.5, 0x7F800000]], [[7.0, 8.0, 9.0], [1.0e-9, 11.0, 12.0]]]>
memref.global @scalar : memref<f64> = dense<1234567.5>
memref.global @column : memref<3x1xi32> = dense<[[-1], [2], [-2147483648]]>
memref.global @indices : memref<2xindex> = dense<[-1, 1]>
memref.global @letters : memref<2xi8> = dense<[111, 107]>
memref.global @halves : memref<2xbf16> = dense<[0.1, -3.0]>
memref.global @long : memref<900xi64> = dense<-1234567890123>

func.func @numbers() {
  %i = arith.constant -5 : i64
  %f = arith.constant 0.1 : f32
  %d = arith.constant -1.0e100 : f64
  call @printOpen() : () -> ()
  call @printI64(%i) : (i64) -> ()
  call @printComma() : () -> ()
  call @printU64(%i) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF32(%f) : (f32) -> ()
  call @printF64(%d) : (f64) -> ()
  call @printClose() : () -> ()
  llvm.call @printNewline() : () -> ()
  %text = llvm.mlir.addressof @greeting : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  return
}

func.func @main() {
  call @numbers() : () -> ()

  %cube = memref.get_global @cube : memref<2x2x3xf32>
  %0 = memref.cast %cube : memref<2x2x3xf32> to memref<*xf32>
  call @printMemrefF32(%0) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%0) : (memref<*xf32>) -> ()

  %face = memref.subview %cube[0, 1, 0] [2, 1, 2] [1, 1, 2]
      : memref<2x2x3xf32> to memref<2x2xf32, strided<[6, 2], offset: 3>>
  %1 = memref.cast %face : memref<2x2xf32, strided<[6, 2], offset: 3>> to memref<*xf32>
  call @printMemrefF32(%1) : (memref<*xf32>) -> ()

  %scalar = memref.get_global @scalar : memref<f64>
  %2 = memref.cast %scalar : memref<f64> to memref<*xf64>
  call @printMemrefF64(%2) : (memref<*xf64>) -> ()

  %column = memref.get_global @column : memref<3x1xi32>
  %3 = memref.cast %column : memref<3x1xi32> to memref<*xi32>
  call @printMemrefI32(%3) : (memref<*xi32>) -> ()

  %indices = memref.get_global @indices : memref<2xindex>
  %4 = memref.cast %indices : memref<2xindex> to memref<*xindex>
  call @printMemrefInd(%4) : (memref<*xindex>) -> ()

  %letters = memref.get_global @letters : memref<2xi8>
  %5 = memref.cast %letters : memref<2xi8> to memref<*xi8>
  call @printMemrefI8(%5) : (memref<*xi8>) -> ()

  %halves = memref.get_global @halves : memref<2xbf16>
  %6 = memref.cast %halves : memref<2xbf16> to memref<*xbf16>
  call @printMemrefBF16(%6) : (memref<*xbf16>) -> ()

  %long = memref.get_global @long : memref<900xi64>
  %7 = memref.cast %long : memref<900xi64> to memref<?xi64>
  call @printMemref1dI64(%7) : (memref<?xi64>) -> ()
  return
}
