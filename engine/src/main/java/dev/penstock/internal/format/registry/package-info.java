/** The formats by name. */
@NullMarked
package dev.penstock.internal.format.registry;

import org.jspecify.annotations.NullMarked;
