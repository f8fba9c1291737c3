/** Reading the paths of JSON that parts store in columns of their own. */
@NullMarked
package dev.penstock.internal.exec.shred;

import org.jspecify.annotations.NullMarked;
