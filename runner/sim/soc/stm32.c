/* The flash controllers and the identity of the STM32F407 and the STM32L4R5. Addresses and bits
 * are those of ST's stm32f407xx.h and stm32l4r5xx.h. An operation takes no time. */
#include "soc.h"

#define DBGMCU_IDCODE 0xE0042000u
#define FIRST_KEY     0x45670123u
#define SECOND_KEY    0xCDEF89ABu
#define LOCK          (1u << 31)

enum { PROGRAM = 1, ERASE = 2, START = 1 << 16 };
enum { NOT_ERASED = 1 << 3, BAD_SEQUENCE = 1 << 7 };

typedef struct {
    uint32_t device_id, flash_size_address;
    uint32_t keys; /* then the option keys, the status, and the control register */
    uint32_t options, options_end, option_value;
    uint32_t option_commands; /* in the control register */
    bool has_ecc;             /* so that a word cannot be programmed twice */
    void (*erase)(uint32_t control);
} Model;

static struct {
    enum { WANTS_FIRST_KEY, WANTS_SECOND_KEY, BARRED } lock;
    uint32_t status, control;
} controller;

static void reset(void) { controller = (__typeof__(controller)){.control = LOCK}; }

/* A wrong key is a bus error, and keeps the controller locked until the next reset. */
static Response take_key(uint32_t key) {
    if (controller.lock == WANTS_FIRST_KEY && key == FIRST_KEY) {
        controller.lock = WANTS_SECOND_KEY;
    } else if (controller.lock == WANTS_SECOND_KEY && key == SECOND_KEY) {
        controller.lock = WANTS_FIRST_KEY;
        controller.control &= ~LOCK;
    } else {
        controller.lock = BARRED;
        return REFUSED;
    }
    return DONE;
}

static Response take_command(const Model *model, Access *access) {
    if (!access->writes || controller.control & LOCK)
        return constant(access, controller.control);
    if (access->value & model->option_commands)
        return refuse_option_write(access);
    plain(access, &controller.control);
    if (controller.control & START && controller.control & ERASE)
        model->erase(controller.control);
    controller.control &= ~START;
    return DONE;
}

static bool is_erased(const Access *access) {
    const uint8_t *bytes = flash()->bytes + (access->address - flash()->base);
    for (unsigned i = 0; i < access->bytes; i++)
        if (bytes[i] != 0xFF)
            return false;
    return true;
}

/* One that is refused sets a flag, and is no bus error. */
static Response write_flash(const Model *model, const Access *access) {
    if (controller.control & LOCK || !(controller.control & PROGRAM))
        controller.status |= BAD_SEQUENCE;
    else if (model->has_ecc && !is_erased(access))
        controller.status |= NOT_ERASED;
    else
        program_flash(flash(), access);
    return DONE;
}

static Response access_stm32(const Model *model, Access *access) {
    uint32_t address = access->address & ~3u;
    if (address - flash()->base < flash()->size)
        return write_flash(model, access);
    if (address == DBGMCU_IDCODE)
        return constant(access, model->device_id);
    if (address == (model->flash_size_address & ~3u))
        return constant(access, flash()->size >> 10 << 8 * (model->flash_size_address % 4));
    if (address >= model->options && address < model->options_end)
        return access->writes
                   ? refuse_option_write(access)
                   : constant(access, address == model->options ? model->option_value : 0xFF00FFFF);
    switch (address - model->keys) {
    case 0:
        return access->writes ? take_key(access->value) : constant(access, 0);
    case 4:
        return access->writes ? refuse_option_write(access) : constant(access, 0);
    case 8:
        controller.status &= access->writes ? ~access->value : UINT32_MAX;
        return constant(access, controller.status);
    case 12:
        return take_command(model, access);
    default:
        return NOT_MINE;
    }
}

/* Four sectors of 16 KiB, one of 64, and the rest of 128. */
static void erase_f4_sector(uint32_t control) {
    uint32_t sector = control >> 3 & 15;
    if (sector < 4)
        erase_flash(sector << 14, 1 << 14);
    else if (sector == 4)
        erase_flash(1 << 16, 1 << 16);
    else
        erase_flash((sector - 4) << 17, 1 << 17);
}

/* Pages of 4 KiB, in two banks, as it leaves the factory. The bank's bit follows the page's. */
static void erase_l4_page(uint32_t control) { erase_flash((control >> 3 & 511) << 12, 1 << 12); }

static Response access_f407(Access *access) {
    static const Model model = {.device_id = 0x10076413,
                                .flash_size_address = 0x1FFF7A22,
                                .keys = 0x40023C04,
                                .options = 0x40023C14,
                                .options_end = 0x40023C18,
                                .option_value = 0x0FFFAAED,
                                .erase = erase_f4_sector};
    return access_stm32(&model, access);
}

static Response access_l4r5(Access *access) {
    static const Model model = {.device_id = 0x10036470,
                                .flash_size_address = 0x1FFF75E0,
                                .keys = 0x40022008,
                                .options = 0x40022020,
                                .options_end = 0x40022054,
                                .option_value = 0xFFEFF8AA,
                                .option_commands = 1 << 17 | 1 << 27,
                                .has_ecc = true,
                                .erase = erase_l4_page};
    return access_stm32(&model, access);
}

const Family stm32f407 = {"stm32f407", 0x06413041, reset, access_f407};
const Family stm32l4r5 = {"stm32l4r5", 0x06470041, reset, access_l4r5};
