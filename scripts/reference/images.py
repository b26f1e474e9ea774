"""The tests' page, and the outputs of Transformers' image processors for it: images.py. Run it before vision.py."""

import textwrap

import numpy as np
from common import FIXTURES, FONT, sample_values, write_fixture
from PIL import Image, ImageDraw, ImageFont
from transformers import Idefics3ImageProcessor, Pix2StructImageProcessor
from transformers.models.pix2struct.image_processing_pix2struct import render_text

QUESTION = "What is the total due?"
BANNERS = [
    QUESTION,
    "WHO IS THE SELLER",
    "According to the second paragraph of the letter, by which day must the ready-to-assemble shelving be paid for?",
]
WRAPPED = [*BANNERS, "see " + "x" * 170 + " too", "word " * 16 + "end", "a" * 80 + " b"]
SIZES = [(700, 420), (300, 200), (512, 512), (513, 100), (1187, 1536), (1024, 400), (1024, 513), (2500, 900)]


def draw_page() -> Image.Image:
    page = Image.new("RGB", (700, 420), "white")
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 700, 70), fill=(20, 60, 140))
    draw.text((30, 16), "Harbour Supplies Ltd", "white", ImageFont.truetype(FONT, 34))
    for row, line in enumerate(["Invoice number: 48213", "Date: 4 May 2021", "Item: Oak shelves", "Total due: $975.00"]):
        draw.text((30, 110 + 70 * row), line, (160, 0, 0) if row == 3 else "black", ImageFont.truetype(FONT, 30))
    return page


def compute_tiles(page: Image.Image, size: tuple[int, int]) -> dict:
    edge = min(-(-max(size) // 512) * 512, 2048)
    processor = Idefics3ImageProcessor(size={"longest_edge": edge}, max_image_size={"longest_edge": 512})
    # Horizontal pass first. Pillow 13 reverses the order for some shapes, which shows where the filter overshoots.
    image = page.resize((size[0], page.height), Image.BICUBIC).resize(size, Image.BICUBIC)
    result = processor(image, do_rescale=False, do_normalize=False, return_row_col_info=True)
    pixels = np.array(result.pixel_values[0]).transpose(0, 2, 3, 1)
    return {"size": size, "rows": result.rows[0][0], "columns": result.cols[0][0], "pixels": sample_values(pixels, 400)}


def compute_patches(page: Image.Image) -> dict:
    result = Pix2StructImageProcessor(is_vqa=True)(page, header_text=QUESTION, font_path=str(FONT))
    unpadded = result.flattened_patches[0][result.attention_mask[0] > 0]
    return {"columns": int(unpadded[:, 1].max()), "values": sample_values(unpadded[:, 2:], 400)}


page = draw_page()
page.save(FIXTURES / "page.png", optimize=True)
for number, text in enumerate(BANNERS):
    render_text(text, font_path=str(FONT)).convert("L").save(FIXTURES / f"banner-{number}.png", optimize=True)
write_fixture("images", {
    "banners": BANNERS,
    "wrapped": [{"text": text, "lines": [line.rstrip() for line in textwrap.wrap(text, 80)]} for text in WRAPPED],
    "tiles": [compute_tiles(page, size) for size in SIZES],
    "patches": compute_patches(page),
})
