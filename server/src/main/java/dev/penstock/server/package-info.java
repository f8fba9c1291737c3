/** The program around the engine. Nothing under this package is a public API: any release may change it. */
@NullMarked
package dev.penstock.server;

import org.jspecify.annotations.NullMarked;
