constructed (2 2)
oven (≤220 < >220)
f1 (no, yes)
[f1=no] <:: [sugar=no][yeast=no]; [eggs=no][yeast=no]; [eggs=no][sugar=no]; [oven>220][yeast=no]; [oven>220][sugar=no]; [oven>220][eggs=no]; [oven<=220][eggs=yes][sugar=yes][yeast=yes]
[f1=yes] <:: [oven<=220][eggs=no][sugar=yes][yeast=yes]; [oven<=220][eggs=yes][sugar=no][yeast=yes]; [oven<=220][eggs=yes][sugar=yes][yeast=no]; [oven>220][eggs=yes][sugar=yes][yeast=yes]
