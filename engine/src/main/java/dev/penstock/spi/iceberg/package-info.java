/** Tables with {@code iceberg = 1}, as the server's catalog sees them. */
@NullMarked
package dev.penstock.spi.iceberg;

import org.jspecify.annotations.NullMarked;
