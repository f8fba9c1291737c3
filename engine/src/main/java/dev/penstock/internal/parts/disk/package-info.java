/** The data directory, and the file system under it. */
@NullMarked
package dev.penstock.internal.parts.disk;

import org.jspecify.annotations.NullMarked;
