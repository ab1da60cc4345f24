// The public header: the only part of the library that a user can read.
#ifndef TEXTURES_H
#define TEXTURES_H

typedef struct {
  float3 dark;
  float3 light;
} Palette;

float clouds(float2 at, int octaves);  // from 0 to 1
float marble(float2 at);               // likewise
uint paint(Palette palette, float value);

#endif
