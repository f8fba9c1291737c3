/** How the values of Dynamic, Variant and JSON lie in columns and in parts. */
@NullMarked
package dev.penstock.internal.base.dynamic;

import org.jspecify.annotations.NullMarked;
