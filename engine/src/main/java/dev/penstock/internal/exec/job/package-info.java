/** Who runs a statement, how far it is, and what ends it early. */
@NullMarked
package dev.penstock.internal.exec.job;

import org.jspecify.annotations.NullMarked;
