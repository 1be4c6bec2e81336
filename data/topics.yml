weather: [rain*, heavy rain, storm*, frost, drought, sun]
water: [river, flood*, water, bridge, ferry, ford]
farming: [harvest, soil, field*, barley, wheat, apple*, orchard, sow*, plough*]
