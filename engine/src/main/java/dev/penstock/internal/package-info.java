/** The engine. Nothing under this package is a public API: any release may change it. */
@NullMarked
package dev.penstock.internal;

import org.jspecify.annotations.NullMarked;
