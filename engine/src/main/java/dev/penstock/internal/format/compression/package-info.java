/** The compressions of files and of HTTP bodies. */
@NullMarked
package dev.penstock.internal.format.compression;

import org.jspecify.annotations.NullMarked;
