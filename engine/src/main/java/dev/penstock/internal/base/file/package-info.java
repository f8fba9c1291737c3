/** Local files that stay in place while they are read. */
@NullMarked
package dev.penstock.internal.base.file;

import org.jspecify.annotations.NullMarked;
