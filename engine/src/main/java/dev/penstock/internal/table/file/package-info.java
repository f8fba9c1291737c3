/** The table functions {@code file}, {@code url} and {@code s3}. */
@NullMarked
package dev.penstock.internal.table.file;

import org.jspecify.annotations.NullMarked;
