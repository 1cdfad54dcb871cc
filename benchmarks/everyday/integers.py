"""Images, hashes and text."""

import numpy as np

from vecir import lanes

from .inputs import BRANCHY, PHOTO, N, counts, photo, prose

# Images of H x W x 3 bytes


def grayscale(image, out):
    for y in range(image.shape[0]):
        for x in lanes(image.shape[1]):
            out[y, x] = int(
                0.299 * image[y, x, 0] + 0.587 * image[y, x, 1] + 0.114 * image[y, x, 2]
            )


def brighten(image, amount, out):
    for y in range(image.shape[0]):
        for x in lanes(image.shape[1]):
            for c in range(3):
                out[y, x, c] = min(int(image[y, x, c]) + amount, 255)


def box_blur(image, out):
    for y in range(1, image.shape[0] - 1):
        for x in lanes(1, image.shape[1] - 1):
            for c in range(3):
                total = 0
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        total += int(image[y + dy, x + dx, c])
                out[y, x, c] = total // 9


# Hashes, bits and bytes


def splitmix(keys, out):
    for i in lanes(len(keys)):
        z = keys[i] + np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        out[i] = z ^ (z >> np.uint64(31))


def popcount(x, out):
    for i in lanes(len(x)):
        bits, count = x[i], 0
        while bits:
            bits &= bits - 1
            count += 1
        out[i] = count


def universal_hash(keys, a, b, out):
    for i in lanes(len(keys)):
        out[i] = (a * keys[i] + b) % 2147483647


def count_words(text, out):
    words = 0
    for i in lanes(1, len(text)):
        if text[i - 1] == 32 and text[i] != 32:
            words += 1
    out[0] = words


def line_starts(text, out):
    n = 0
    for i in lanes(len(text)):
        if text[i] == 10:
            out[n] = i + 1
            n += 1


ARGUMENTS = {
    grayscale: lambda r: (photo(r), np.zeros(PHOTO[:2], np.uint8)),
    brighten: lambda r: (photo(r), 40, np.zeros(PHOTO, np.uint8)),
    box_blur: lambda r: (photo(r), np.zeros(PHOTO, np.uint8)),
    splitmix: lambda r: (r.integers(0, 2**63, N, dtype=np.uint64), np.zeros(N, np.uint64)),
    popcount: lambda r: (r.integers(0, 2**32, N), counts(N)),
    universal_hash: lambda r: (r.integers(0, 2**31, N), 1103515245, 12345, counts(N)),
    count_words: lambda r: (prose(r, 2 * BRANCHY), counts(1)),
    line_starts: lambda r: (prose(r, 2 * BRANCHY), counts(BRANCHY // 10)),
}
