/* The native half of tiltyard.catalogue.natives.Gears. */
#include <jni.h>

JNIEXPORT jint JNICALL Java_tiltyard_catalogue_natives_Gears_turn(JNIEnv *env, jclass type, jint x) {
  (void)env;
  (void)type;
  return (jint)((unsigned)x * 5u + 7u);
}
